// A player's own part of the page: their cards, their bids and the hint.

import { cardFace, cardName, split } from "./cards.js";
import { button, h } from "./dom.js";
import { counted, totalBid } from "./words.js";

/** @import { Board, Mine, Page } from "./types.js" */

/**
 * @param {Page} page
 * @param {Board} board
 * @param {Mine} mine
 */
export function hand(page, board, mine) {
  const { screen, choices, send } = page;
  const seat = screen.seat ?? 0;
  const replaced = screen.seats[seat]?.bot;
  const toMove = board.turn === seat && !replaced;
  const hint = toMove && choices.hint?.step === board.step ? choices.hint.move : null;
  const playing = toMove && !board.bidding;
  const cards = mine.cards.map((card) =>
    cardFace(card, {
      onclick: () => send({ type: "move", step: board.step, move: card }),
      disabled: !mine.legal.includes(card),
      "data-barred": playing && !mine.legal.includes(card),
      "data-hint": card === hint,
    }),
  );
  return h(
    "section.mine",
    { "data-turn": toMove, "data-step": board.step, "aria-label": "Your hand" },
    h(
      "div",
      {},
      h(
        ".advice",
        {},
        h("p", {}, replaced ? "A bot is playing for you." : advice(board, mine, seat, hint)),
        replaced && button("Take my seat back", () => send({ type: "reclaim" })),
        toMove && screen.hints && button("Hint", () => send({ type: "hint" })),
      ),
      typeof mine.legal[0] === "number" && bids(page, board, mine, hint),
    ),
    h(".cards", { "data-many": board.size > 12 }, cards),
  );
}

/**
 * @param {Page} page
 * @param {Board} board
 * @param {Mine} mine
 * @param {number | string | null} hint
 */
function bids({ screen, send }, board, mine, hint) {
  const made = board.bids[screen.seat ?? 0] ?? null;
  const all = Array.from({ length: board.size + 1 }, (_, bid) => bid);
  const barred = all.find((bid) => !mine.legal.includes(bid));
  const type = mine.changing ? "change_bid" : "move";
  const buttons = all.map((bid) =>
    button(bid, () => send({ type, step: board.step, move: bid }), {
      "aria-label": `Bid ${bid}`,
      "aria-pressed": String(bid === made),
      "data-hint": bid === hint,
      disabled: bid === barred,
    }),
  );
  const reason =
    `You deal, so you can't bid ${barred}: the others bid ${totalBid(board) - Number(made)}, ` +
    `and the bids may not add up to the ${counted(board.size, "trick")}.`;
  return h(
    ".bidding",
    {},
    h(".bids", { "data-many": board.size > 12 }, buttons),
    barred !== undefined && h("p.barred", {}, reason),
  );
}

/**
 * @param {Board} board
 * @param {Mine} mine
 * @param {number} seat
 * @param {number | string | null} hint
 */
function advice(board, mine, seat, hint) {
  const bid = board.bids[seat] ?? null;
  if (typeof hint === "number") return `The champion would bid ${hint}.`;
  if (hint !== null) return `The champion would play the ${cardName(hint)}.`;
  if (mine.changing) {
    const until = board.bidding ? "the next player bids" : "the first card is played";
    return `You bid ${bid}. You can change it until ${until}.`;
  }
  if (bid === null) return "How many tricks will you take?";
  const tally = `You bid ${bid} and have ${board.taken[seat]}.`;
  if (board.points) return `${tally} You score ${board.points[seat]}.`;
  if (board.turn !== seat) return tally;
  const lead = board.trick[0]?.[1];
  if (!lead) return `${tally} Lead any card.`;
  const { suit } = split(lead);
  const follows = mine.cards.some((card) => split(card).suit === suit);
  return `${tally} ${follows ? `Follow ${suit}.` : `No ${suit}: play any card.`}`;
}
