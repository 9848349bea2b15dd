// The score sheet.

import { h } from "../dom.js";
import { suitBadge } from "./cards.js";
import { note } from "./controls.js";
import { counted, nameOf, signed } from "./words.js";

/** @import { Board, Line, Page, Screen } from "../types.js" */

const NAMES_REM = 12.5;
const HAND_REM = 3.2;

/**
 * A row for each player, leader first, and a column for each of these hands.
 * @param {Screen} screen
 * @param {Board} board
 * @param {Line[]} lines
 * @param {boolean} totals
 */
export function scoreTable(screen, board, lines, totals = true) {
  const ranked = [...board.scores.entries()].sort((a, b) => b[1] - a[1]);
  const heads = lines.map(({ size, trump }) =>
    h("th", { scope: "col", title: counted(size, "card") }, size, suitBadge(trump)),
  );
  const rows = ranked.map(([seat, score]) =>
    h(
      "tr",
      { "data-winner": board.winners.includes(seat) },
      h("th", { scope: "row" }, nameOf(screen, seat)),
      totals && h("td.total", {}, minus(score)),
      lines.map((line) => cell(line, seat)),
    ),
  );
  const first = board.sheet.indexOf(/** @type {Line} */ (lines[0])) + 1;
  const corner = h("th", {}, totals ? "Player" : `From hand ${first}`);
  return h(
    "table.sheet",
    {},
    h("thead", {}, h("tr", {}, corner, totals && h("th", {}, "Total"), heads)),
    h("tbody", {}, rows),
  );
}

/**
 * Every hand, in as many tables as it takes for none to run off the side.
 * @param {Page} page
 * @param {Board} board
 */
export function wholeSheet({ screen, width }, board) {
  const hands = board.sheet.length;
  const fit = Math.max(2, Math.floor((width - NAMES_REM) / HAND_REM));
  const tables = [scoreTable(screen, board, board.sheet.slice(0, fit))];
  for (let start = fit; start < hands; start += fit + 1) {
    tables.push(scoreTable(screen, board, board.sheet.slice(start, start + fit + 1), false));
  }
  return h(
    "section.sheets",
    { "aria-label": "Score sheet", "data-roomy": hands * 1.5 < fit },
    tables,
    hands > 0 && note("Under each hand size and trump: ✓ made or ✗ missed, points, taken / bid."),
  );
}

/** @param {number} points */
function minus(points) {
  return signed(points).replace("+", "");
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
    h("b", {}, `${made ? "✓" : "✗"} ${minus(points[seat] ?? 0)}`),
    h("small", {}, `${taken[seat]}/${bids[seat]}`),
  );
}
