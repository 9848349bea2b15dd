// A line for each seat, hand by hand.

import { h } from "../dom.js";
import { named } from "./words.js";

const [WIDTH, HEIGHT] = [320, 180];
const [LEFT, RIGHT, TOP, BOTTOM] = [42, 304, 8, 158];
const COLOURS = 8;
const MOST_LABELS = 8;

/**
 * @typedef {object} Plot
 * @property {string} title
 * @property {number[][]} rows A value for each seat, at each step.
 * @property {string[]} steps
 * @property {number[]} levels Where the grid lines go, from the lowest to the highest.
 * @property {(value: number) => string} format
 */

/**
 * @param {Plot} plot
 * @param {string[]} names
 * @param {number | null} own The seat that stands out.
 */
export function chart({ title, rows, steps, levels, format }, names, own) {
  const [low, high] = [Math.min(...levels), Math.max(...levels)];
  /** @param {number} step */
  const x = (step) => LEFT + ((RIGHT - LEFT) * step) / (rows.length - 1);
  /** @param {number} value */
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - low)) / (high - low);
  /** @param {number} seat */
  const series = (seat) => rows.map((row) => row[seat] ?? 0);
  /** @param {number} seat */
  const pen = (seat) => ({
    "data-pen": seat === own ? "own" : seat % COLOURS,
    "data-dashed": seat !== own && seat >= COLOURS,
  });
  const grid = levels.flatMap((level) => [
    h("line", { x1: LEFT, x2: RIGHT, y1: y(level), y2: y(level) }),
    h("text", { x: LEFT - 6, y: y(level) + 4, "text-anchor": "end" }, format(level)),
  ]);
  const every = Math.ceil(steps.length / MOST_LABELS);
  const labels = steps.map(
    (label, step) =>
      (steps.length - 1 - step) % every === 0 &&
      h("text", { x: x(step), y: HEIGHT - 4, "text-anchor": "middle" }, label),
  );
  const seats = [...names.keys()];
  const lines = [...seats.filter((seat) => seat !== own), ...(own === null ? [] : [own])].map(
    (seat) => {
      const points = series(seat).map((value, step) => `${x(step)},${y(value)}`);
      return h("polyline", { points: points.join(" "), ...pen(seat) });
    },
  );
  const inWords = names.map((name, seat) => `${name}: ${series(seat).map(format).join(", ")}.`);
  return h(
    "figure.chart",
    {},
    h("h3", {}, title),
    h(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": inWords.join(" ") },
      grid,
      labels,
      lines,
    ),
    h(
      "figcaption",
      {},
      names.map((name, seat) => h("span", pen(seat), named(name))),
    ),
  );
}
