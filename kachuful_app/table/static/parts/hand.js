// A player's own part of the page: their cards, their bids and the hint.

import { button, h } from "../dom.js";
import { reclaimer } from "../pages/joining.js";
import { adviceText, FIGURES_KEY, moveFace } from "./advice.js";
import { split } from "./cards.js";
import { counted, totalBid } from "./words.js";

/** @import { Advice, Board, Mine, Page, Screen } from "../types.js" */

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
  const current = mayAskHint(screen, board) && choices.hint?.position === board.position;
  const hint = (current && choices.hint?.advice) || null;
  const playing = toMove && !board.bidding;
  const cards = mine.cards.map((card) =>
    moveFace(card, hint, {
      onclick: () => send({ type: "move", step: board.step, move: card }),
      disabled: !mine.legal.includes(card),
      "data-barred": playing && !mine.legal.includes(card),
    }),
  );
  let text = hint ? adviceText(hint) : prompt(screen, board, mine);
  if (replaced) text = "A bot is playing for you.";
  return h(
    "section.mine",
    {
      "data-turn": toMove,
      "data-step": board.step,
      "data-count": board.size > 12 ? "many" : board.size > 5 ? "some" : "few",
      "aria-label": "Your hand",
      tabindex: -1,
    },
    h(
      "div",
      {},
      h(
        ".advice",
        { "data-hinted": hint !== null },
        h("p", {}, text, hint && h("small.key", {}, FIGURES_KEY)),
        reclaimer(page),
      ),
      mine.legal.some((move) => typeof move === "number") && bids(page, board, mine, hint),
    ),
    h(".cards", {}, cards),
  );
}

/**
 * It stands on the table, away from the hand, so that a tap that misses it makes no move.
 * @param {Page} page
 * @param {Board} board
 */
export function hintButton({ screen, choices, send, choose }, board) {
  const asked = choices.hint?.position === board.position ? choices.hint : null;
  const ask = () => {
    choose({ hint: { position: board.position, advice: null } });
    send({ type: "hint" });
  };
  const offered = mayAskHint(screen, board) && !asked?.advice;
  return offered && button("Hint", ask, { class: asked && "working" });
}

/**
 * @param {Screen} screen
 * @param {Board} board
 */
function mayAskHint({ hints, seat, seats }, board) {
  return hints && seat !== null && board.turn === seat && !seats[seat]?.bot;
}

/**
 * @param {Page} page
 * @param {Board} board
 * @param {Mine} mine
 * @param {Advice | null} hint
 */
function bids({ screen, send }, board, mine, hint) {
  const made = board.bids[screen.seat ?? 0] ?? null;
  const all = Array.from({ length: board.size + 1 }, (_, bid) => bid);
  const barred = all.find((bid) => !mine.legal.includes(bid));
  const type = mine.changing ? "change_bid" : "move";
  const buttons = all.map((bid) =>
    moveFace(bid, hint, {
      onclick: () => send({ type, step: board.step, move: bid }),
      "aria-pressed": String(bid === made),
      disabled: bid === barred,
    }),
  );
  const reason =
    `You deal, so you can't bid ${barred}: the others bid ${totalBid(board) - Number(made)}, ` +
    `and the bids may not add up to the ${counted(board.size, "trick")}.`;
  return h(
    ".bidding",
    {},
    h(".bids", {}, buttons),
    barred !== undefined && h("p.barred", {}, reason),
  );
}

/**
 * @param {Screen} screen
 * @param {Board} board
 * @param {Mine} mine
 */
function prompt(screen, board, mine) {
  const seat = screen.seat ?? 0;
  const bid = board.bids[seat] ?? null;
  if (mine.changing && board.turn === seat) {
    return `You bid ${bid}, the most. Lead any card, or change your bid first.`;
  }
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
  const held = mine.cards.map((card) => split(card).suit);
  if (held.includes(suit)) return `${tally} Follow ${suit}.`;
  const owesTrump = screen.rules.must_trump && held.includes(board.trump ?? "");
  return `${tally} No ${suit}: play ${owesTrump ? "a trump" : "any card"}.`;
}
