// The score sheet, and the page that ends a match.

import { suitBadge } from "./cards.js";
import { button, h } from "./dom.js";
import { counted, nameOf, signed } from "./words.js";

/** @import { Board, Line, Page, Screen } from "./types.js" */

/**
 * A row for each player, leader first, and a column for each of the latest hands.
 * @param {Screen} screen
 * @param {Board} board
 * @param {number} latest
 */
export function scoreSheet(screen, board, latest = Number.POSITIVE_INFINITY) {
  const lines = board.sheet.slice(-latest);
  const ranked = [...board.scores.entries()].sort((a, b) => b[1] - a[1]);
  const heads = lines.map(({ size, trump }) =>
    h("th", { scope: "col", title: counted(size, "card") }, size, suitBadge(trump)),
  );
  const rows = ranked.map(([seat, score]) =>
    h(
      "tr",
      { "data-winner": board.winners.includes(seat) },
      h("th", { scope: "row" }, nameOf(screen, seat)),
      h("td.total", {}, score),
      lines.map((line) => cell(line, seat)),
    ),
  );
  return h(
    ".sheet",
    { tabindex: 0, role: "region", "aria-label": "Score sheet" },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, h("th", {}, "Player"), h("th", {}, "Total"), heads)),
      h("tbody", {}, rows),
    ),
  );
}

export function legend() {
  return h(
    "p.note",
    {},
    "Under each hand size and trump: ✓ made or ✗ missed, points, taken / bid.",
  );
}

/**
 * @param {Line} line
 * @param {number} seat
 */
function cell({ bids, taken, points }, seat) {
  const made = bids[seat] === taken[seat];
  return h(
    made ? "td.made" : "td.missed",
    { title: `Bid ${bids[seat]}, took ${taken[seat]}` },
    h("b", {}, `${made ? "✓" : "✗"} ${signed(points[seat] ?? 0).replace("+", "")}`),
    h("small", {}, `${taken[seat]}/${bids[seat]}`),
  );
}

/** @param {Page} page */
export function result({ screen, send }) {
  const board = /** @type {Board} */ (screen.board);
  return h(
    "main.result",
    { "data-key": "result", "data-crowded": screen.seats.length > 8 },
    h(
      "header",
      {},
      h("h1", {}, verdict(screen, board.winners)),
      h(
        "p",
        {},
        `${Math.max(...board.scores)} points after ${counted(board.sheet.length, "hand")}`,
      ),
    ),
    scoreSheet(screen, board),
    legend(),
    screen.host
      ? h(
          "nav",
          {},
          button("Play again", () => send({ type: "start" }), { class: "primary" }),
          button("Change seats or rules", () => send({ type: "lobby" })),
        )
      : h("p", {}, "The host can deal another match."),
  );
}

/**
 * @param {Screen} screen
 * @param {number[]} winners
 */
function verdict(screen, winners) {
  if (!winners.length) return ["Nobody reached the target"];
  if (winners.length === 1 && winners[0] === screen.seat) return ["You win!"];
  const names = winners.flatMap((seat, index) => [
    index === 0 ? "" : index === winners.length - 1 ? " and " : ", ",
    nameOf(screen, seat),
  ]);
  return [...names, winners.length === 1 ? " wins!" : " share the win!"];
}
