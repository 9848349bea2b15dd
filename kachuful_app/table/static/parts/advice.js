// Master's opinion of a position, as hints and reviews both show it.

import { h } from "../dom.js";
import { cardFace, cardName } from "./cards.js";
import { percent } from "./words.js";

/** @import { Advice } from "../types.js" */

/** @typedef {NonNullable<Parameters<typeof h>[1]>} Attributes */

export const FIGURES_KEY = "Chance of making your bid, and points to expect";

/** @param {number | string} move */
export function moveText(move) {
  return typeof move === "number" ? `bid ${move}` : `play the ${cardName(move)}`;
}

/** @param {Advice} advice */
export function adviceText({ move, why }) {
  return `Master would ${moveText(move)}.${why ? ` ${why}` : ""}`;
}

/**
 * A bid or a card, with a star if it is advised and with its figures if there are any.
 * @param {number | string} move
 * @param {Advice | null} advice
 * @param {Attributes} attributes With an `onclick`, it is a button.
 */
export function moveFace(move, advice, attributes) {
  const values = advice?.values[move];
  const advised = move === advice?.move;
  const points = values && pointsText(values.points);
  const label = [
    typeof move === "number" ? `Bid ${move}` : cardName(move),
    advised && "Master's choice",
    values && `${percent(values.makes)} to make your bid, ${points} points`,
  ];
  const all = {
    ...attributes,
    "aria-label": label.filter(Boolean).join(", "),
    "data-hint": advised,
  };
  const [tag, role] = attributes.onclick ? ["button", null] : ["span", "img"];
  const face =
    typeof move === "number"
      ? h(`${tag}.bid`, { role, ...all }, h("b", {}, move))
      : cardFace(move, all);
  if (values) {
    face.append(h("span.figures", {}, h("span", {}, percent(values.makes)), h("span", {}, points)));
    // A label must repeat a button's visible text word for word, so this one is named by content.
    for (const part of face.children) part.setAttribute("aria-hidden", "true");
    if (attributes.onclick) {
      face.append(h("span.unseen", {}, face.getAttribute("aria-label")));
      face.removeAttribute("aria-label");
    }
  }
  return face;
}

/** @param {number} points Shown in at most four characters, where that can be done. */
export function pointsText(points) {
  const text = points.toFixed(points > -9.95 && points < 99.95 ? 1 : 0);
  return text.replace(/^-(?=0\.0$)/, "").replace("-", "−");
}
