// The page that ends a match.

import { button, h } from "../dom.js";
import { wholeSheet } from "../parts/sheet.js";
import { outcome, verdict } from "../parts/words.js";
import { invitation, nextMatchGuests, reclaimer } from "./joining.js";
import { reviewButton } from "./review.js";

/** @import { Board, Page } from "../types.js" */

/** @param {Page} page */
export function result(page) {
  const { screen, send, goHome } = page;
  const board = /** @type {Board} */ (screen.board);
  const quiet = { class: "quiet" };
  const crowded = screen.seats.length > 8 ? "large" : screen.seats.length > 5 && "medium";
  return h(
    "main.result",
    { "data-key": "result", "data-crowd": crowded, "data-host": screen.host, tabindex: -1 },
    h(
      "header",
      {},
      h("h1", {}, verdict(screen, board)),
      h("p", {}, outcome(screen, board)),
      h(
        "nav",
        {},
        screen.host && button("Play again", () => send({ type: "start" }), { class: "primary" }),
        reclaimer(page),
        reviewButton(page, screen.seat === null ? "How it went" : "Review my play"),
        screen.host && button("Change seats or rules", () => send({ type: "lobby" })),
        screen.host
          ? button("Home", goHome, quiet)
          : button("Leave", () => send({ type: "leave" }), quiet),
      ),
      !screen.host && h("p.note", {}, "The host can deal another match."),
      nextMatchGuests(page),
    ),
    wholeSheet(page, board),
    invitation(screen),
  );
}
