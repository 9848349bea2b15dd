// A hand in progress, on the big screen or on a phone.

import { cardFace, suitBadge } from "./cards.js";
import { button, h } from "./dom.js";
import { hand } from "./hand.js";
import { plate, played, ring } from "./seats.js";
import { scoreSheet } from "./sheet.js";
import { bidsText, capital, counted, handText, headline, nameOf } from "./words.js";

/** @import { Board, Page } from "./types.js" */

const HANDS_BESIDE_THE_TABLE = 2;

/** @param {Page} page */
export function play(page) {
  const { screen, wide } = page;
  const board = /** @type {Board} */ (screen.board);
  const status = h(
    ".status",
    { "data-mine": screen.seat !== null && screen.seat === board.turn },
    h("h2", { "aria-live": "polite" }, headline(screen, board)),
    h("p", {}, bidsText(board)),
  );
  const mine = screen.mine && hand(page, board, screen.mine);
  if (wide) {
    return h(
      "main.stage",
      { "data-key": "stage", "data-seated": mine !== null },
      bar(page, board),
      ring(page, board, status),
      h(
        "aside",
        { "data-crowded": screen.seats.length > 8 },
        scoreSheet(screen, board, HANDS_BESIDE_THE_TABLE),
      ),
      mine,
    );
  }
  const trick = board.trick.map(([seat]) =>
    h("figure", {}, played(board, seat), h("figcaption", {}, nameOf(screen, seat))),
  );
  const plates = h(
    "section.plates",
    {},
    screen.seats.map((_, seat) => plate(page, board, seat)),
  );
  // With many seats the hand comes before them, so that nobody scrolls to play.
  const crowded = screen.seats.length > 5;
  return h(
    "main.phone",
    { "data-key": "phone", "data-crowded": crowded },
    bar(page, board),
    h("section.mat", {}, !crowded && plates, status, !board.bidding && h(".trick", {}, trick)),
    mine,
    crowded && plates,
  );
}

/**
 * @param {Page} page
 * @param {Board} board
 */
function bar({ screen, choose }, board) {
  const quiet = { class: "quiet" };
  return h(
    "header.bar",
    {},
    h(
      ".trump",
      {},
      board.turned_up ? cardFace(board.turned_up) : suitBadge(board.trump),
      h("strong", {}, board.trump ? `${capital(board.trump)} are trumps` : "No trumps"),
      h("span.progress", {}, `${handText(screen, board)} · ${counted(board.size, "card")}`),
    ),
    h(
      "nav",
      {},
      button("Scores", () => choose({ dialog: "sheet" }), quiet),
      screen.host &&
        button(
          screen.solo ? "Menu" : `Room ${screen.code}`,
          () => choose({ dialog: "seats" }),
          quiet,
        ),
      button("?", () => choose({ dialog: "help" }), { ...quiet, "aria-label": "How to play" }),
    ),
  );
}
