"""The rules a second time, plain and slow. It shares no code with the engine, and deals nothing."""

LETTERS = {"spades": "S", "diamonds": "D", "clubs": "C", "hearts": "H"}
EXTRA_LETTERS = {"stars": "St", "moons": "Mo", "crowns": "Cr", "towers": "To"}
DEFAULTS = {
    "players": 4,
    "schedule": "up",
    "max_hand": 7,
    "scoring": "eleven_times_bid",
    "hook": True,
    "hook_from": 1,
    "trumps": None,
    "must_trump": False,
    "first_lead": "after_dealer",
    "suits": 4,
    "extra_suits": [],
    "lowest_number": 2,
    "highest_number": 10,
    "ranks": None,
    "decks": 1,
    "rank_order": None,
    "target_score": None,
}
TRADITIONAL = {"schedule": "down_up", "max_hand": 10, "scoring": "tricks_plus_ten"}


def usual_ranks(highest_number, lowest_number=2):
    return [str(number) for number in range(lowest_number, highest_number + 1)] + list("JQKA")


def score(scoring, bid, tricks, size):
    made = bid == tricks
    if scoring == "eleven_times_bid":
        return (11 * bid or 10) if made else 0
    if scoring == "ten_times_bid":
        return (10 * bid or 10) if made else 0
    if scoring == "ten_plus_bid":
        return 10 + bid if made else 0
    if scoring == "tricks_plus_ten":
        return tricks + 10 if made else tricks
    if "if_made" in scoring or "if_missed" in scoring:
        formula = scoring.get("if_made" if made else "if_missed", "0").replace("^", "**")
        return eval(formula, {"bid": bid, "tricks": tricks, "size": size, "off": abs(bid - tricks)})
    total = scoring.get("per_trick", 0) * tricks
    if not made:
        return total - scoring.get("per_miss", 0) * abs(bid - tricks)
    if bid == 0 and "zero_bid" in scoring:
        return total + scoring["zero_bid"]
    return total + scoring.get("made", 0) + scoring.get("per_bid", 0) * bid


class Oracle:
    """Referees a match under rule `fields`, given each hand's cards."""

    def __init__(self, fields):
        preset = TRADITIONAL if fields.get("preset") == "traditional" else {}
        self.rules = rules = DEFAULTS | preset | fields
        self.players = rules["players"]
        letters = dict(list(LETTERS.items())[: rules["suits"]])
        letters |= {s: x for s, x in EXTRA_LETTERS.items() if s in rules["extra_suits"]}
        ranks = rules["rank_order"] or usual_ranks(rules["highest_number"], rules["lowest_number"])
        if rules["ranks"]:
            ranks = ranks[len(ranks) - rules["ranks"] :]
        self.suit = {rank + x: suit for suit, x in letters.items() for rank in ranks}
        self.strength = {rank + x: ranks.index(rank) for x in letters.values() for rank in ranks}
        self.trumps = rules["trumps"] or list(letters)
        self.sizes = self._sizes()
        self.scores = [0] * self.players
        self.number = -1
        self.dealer = None
        self.over = self.truncated = False

    def _sizes(self):
        schedule = self.rules["schedule"]
        if isinstance(schedule, list):
            return schedule
        cards = len(self.suit) * self.rules["decks"] - (self.trumps == "turn_up")
        top = min(self.rules["max_hand"], cards // self.players)
        return {
            "up": [*range(1, top + 1)],
            "down": [*range(top, 0, -1)],
            "up_down": [*range(1, top), *range(top, 0, -1)],
            "down_up": [*range(top, 1, -1), *range(1, top + 1)],
        }[schedule]

    def start_hand(self, dealer, hands, turned_up):
        """Check a deal against the rules, and take it up."""
        self.number += 1
        assert self.dealer is None or dealer == (self.dealer + 1) % self.players
        self.size = self.sizes[self.number % len(self.sizes)]
        assert [len(hand) for hand in hands] == [self.size] * self.players
        turns_up = self.trumps in ("turn_up", "turn_up_or_none")
        left_over = len(self.suit) * self.rules["decks"] - self.size * self.players
        assert (turned_up is not None) == (turns_up and left_over > 0)
        out = [card for hand in hands for card in hand] + ([turned_up] if turned_up else [])
        assert all(card in self.suit and out.count(card) <= self.rules["decks"] for card in out)
        cycle = [self.suit.get(turned_up, "none")] if turns_up else self.trumps
        trump = cycle[self.number % len(cycle)]
        self.trump = None if trump == "none" else trump
        self.dealer = dealer
        self.turn = (dealer + 1) % self.players
        self.hands = [list(hand) for hand in hands]
        self.bids = [None] * self.players
        self.tricks = [0] * self.players
        self.trick = []

    def legal_moves(self):
        if None in self.bids:
            others = sum(bid for bid in self.bids if bid is not None)
            hooked = self.rules["hook"] and self.turn == self.dealer
            hooked = hooked and self.size >= self.rules["hook_from"]
            return {b for b in range(self.size + 1) if not (hooked and others + b == self.size)}
        hand = set(self.hands[self.turn])
        led = self.suit[self.trick[0][1]] if self.trick else None
        following = {card for card in hand if self.suit[card] == led}
        trumps = {card for card in hand if self.suit[card] == self.trump}
        if self.trick and self.rules["must_trump"]:
            return following or trumps or hand
        return following or hand

    def move(self, move):
        seat = self.turn
        self.turn = (seat + 1) % self.players
        if None in self.bids:
            self.bids[seat] = move
            if None not in self.bids and self.rules["first_lead"] == "highest_bid":
                order = [(self.dealer + step) % self.players for step in range(1, self.players + 1)]
                self.turn = next(each for each in order if self.bids[each] == max(self.bids))
            return
        self.hands[seat].remove(move)
        self.trick.append((seat, move))
        if len(self.trick) == self.players:
            self.turn = self._winner()
            self.tricks[self.turn] += 1
            self.trick = []
        if not any(self.hands):
            self._score()

    def _winner(self):
        suits = [self.suit[card] for _, card in self.trick]
        suit = self.trump if self.trump in suits else suits[0]
        rivals = [(seat, card) for seat, card in self.trick if self.suit[card] == suit]
        top = max(self.strength[card] for _, card in rivals)
        return next(seat for seat, card in rivals if self.strength[card] == top)

    def _score(self):
        for seat in range(self.players):
            result = self.bids[seat], self.tricks[seat], self.size
            self.scores[seat] += score(self.rules["scoring"], *result)
        target = self.rules["target_score"]
        if target is None:
            self.over = self.number + 1 == len(self.sizes)
        elif max(self.scores) >= target:
            self.over = True
        elif self.number + 1 == 200:
            self.over = self.truncated = True
