// A hand in progress, on the big screen or on a phone.

import { button, h } from "../dom.js";
import { cardFace, suitBadge } from "../parts/cards.js";
import { hand, hintButton } from "../parts/hand.js";
import { rankReminder, rulesReminder } from "../parts/rules.js";
import { plate, played, ring } from "../parts/seats.js";
import { scoreTable } from "../parts/sheet.js";
import {
  bidsText,
  counted,
  handText,
  headline,
  isLong,
  nameOf,
  trumpText,
} from "../parts/words.js";
import { requests } from "./joining.js";

/** @import { Board, Page } from "../types.js" */

/** @param {Page} page */
export function play(page) {
  const { screen, wide } = page;
  const board = /** @type {Board} */ (screen.board);
  const status = h(
    ".status",
    { "data-mine": screen.seat !== null && screen.seat === board.turn },
    h("div", {}, h("h2", {}, headline(screen, board)), h("p", {}, bidsText(board))),
    hintButton(page, board),
  );
  const mine = screen.mine && hand(page, board, screen.mine);
  return (wide ? stage : phone)(page, board, status, mine);
}

/**
 * The unusual rules at the first deal, and from then on an unusual rank order.
 * @param {Page} page
 * @param {Board} board
 */
function reminder({ screen }, board) {
  return board.number === 0 && board.bidding ? rulesReminder(screen) : rankReminder(screen);
}

/**
 * @param {Page} page
 * @param {Board} board
 * @param {Node} status
 * @param {Node | null} mine
 */
function stage(page, board, status, mine) {
  const { screen } = page;
  const crowded = screen.seats.length > 8;
  const hands = screen.seats.some(({ name }) => isLong(name)) ? 1 : 2;
  return h(
    "main.stage",
    { "data-key": "stage", "data-seated": mine !== null, tabindex: -1 },
    bar(page, board),
    ring(page, board, status),
    h(
      "section.scores",
      { "data-crowded": crowded, "aria-label": "Scores", tabindex: 0 },
      !page.choices.dialog && requests(page),
      reminder(page, board),
      scoreTable(screen, board, board.sheet.slice(-hands)),
    ),
    mine,
  );
}

/**
 * @param {Page} page
 * @param {Board} board
 * @param {Node} status
 * @param {Node | null} mine
 */
function phone(page, board, status, mine) {
  const { screen } = page;
  const trick = board.trick.map(([seat]) =>
    h(
      "figure",
      {},
      played(board, seat),
      h("figcaption", { class: screen.seats.length > 8 && "unseen" }, nameOf(screen, seat)),
    ),
  );
  const plates = h(
    ".plates",
    {},
    screen.seats.map((_, seat) => plate(page, board, seat)),
  );
  // With many seats the trick comes before them, so that nobody scrolls to see it.
  const crowded = screen.seats.length > 5;
  return h(
    "main.phone",
    { "data-key": "phone", "data-crowded": crowded, "data-seated": mine !== null, tabindex: -1 },
    bar(page, board),
    h(
      "section.mat",
      { "aria-label": "The table", tabindex: 0 },
      !page.choices.dialog && requests(page),
      !crowded && plates,
      status,
      !board.bidding && h(".trick", {}, trick),
      reminder(page, board),
      crowded && plates,
    ),
    mine,
  );
}

/**
 * @param {Page} page
 * @param {Board} board
 */
function bar({ screen, choose, wide }, board) {
  const quiet = { class: "quiet" };
  const menu = screen.host && !screen.solo ? `Room ${screen.code}` : "Menu";
  return h(
    "header.bar",
    {},
    h(
      ".trump",
      {},
      board.turned_up ? cardFace(board.turned_up) : suitBadge(board.trump),
      h("h1", {}, trumpText(board.trump)),
      h("span.progress", {}, `${handText(screen, board)} · ${counted(board.size, "card")}`),
    ),
    h(
      "nav",
      {},
      button("Scores", () => choose({ dialog: "sheet" }), quiet),
      button(menu, () => choose({ dialog: "menu" }), quiet),
      wide &&
        button("?", () => choose({ dialog: "help" }), { ...quiet, "aria-label": "How to play" }),
    ),
  );
}
