"""A match as plain text, with every hand face up."""

from kachuful_env.matches import Match


def render_text(match: Match) -> str:
    """The table as a spectator sees it."""
    hand = match.hand
    view = match.view()
    trump = f"trump {hand.trump}" if hand.trump else "no trumps"
    if view.turned_up:
        trump += f" ({view.turned_up} turned up)"
    lines = [
        f"hand {hand.number + 1}: {hand.size} each, {trump}, dealer player_{view.dealer}",
        "  seat       score  bid  won  cards",
    ]
    for seat, (score, bid) in enumerate(zip(match.scores, hand.bids, strict=True)):
        mark = ">" if seat == match.turn else " "
        shown = "-" if bid is None else bid
        cards = " ".join(match.view(seat).hand)
        row = f"{mark} player_{seat:<3} {score:>5} {shown:>4} {hand.taken[seat]:>4}  {cards}"
        lines.append(row.rstrip())
    tricks = hand.tricks or (match.sheet[-1].tricks if hand.number else ())
    if view.trick:
        lines.append(f"trick: {_plays(view.trick)}")
    elif tricks:
        lines.append(f"last trick: {_plays(list(tricks[-1].plays))}, to player_{tricks[-1].winner}")
    if match.over:
        winners = ", ".join(f"player_{seat}" for seat in match.winners)
        lines.append(f"won by {winners}" if winners else "cut off short of the target score")
    return "\n".join(lines)


def _plays(plays: list[tuple[int, str]]) -> str:
    return f"player_{plays[0][0]} led " + " ".join(card for _, card in plays)
