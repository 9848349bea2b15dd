// The controls that the lobby's options are made of.

import { button, h } from "../dom.js";

/** @import { Child } from "../dom.js" */
/** @import { Page } from "../types.js" */

/** The page writes − itself, and a phone's keyboard may put – for a hyphen. */
const MINUS_SIGNS = /[−–]/g;

/**
 * @param {string} label
 * @param {Child[]} children
 */
export function option(label, ...children) {
  return h(
    ".option",
    { role: "group", "aria-label": label },
    h("h3", {}, label),
    h(".controls", {}, ...children),
  );
}

/** @param {Child} text */
export function note(text) {
  return h("p.note", {}, text);
}

/**
 * @param {Child} label
 * @param {boolean} pressed
 * @param {() => void} onclick
 */
export function toggle(label, pressed, onclick) {
  return button(label, onclick, { "aria-pressed": String(pressed) });
}

/**
 * One button for each choice, with the current one pressed.
 * @template T
 * @param {[string, T][]} choices Labels and their values.
 * @param {unknown} current
 * @param {(value: T) => void} pick
 */
export function oneOf(choices, current, pick) {
  return choices.map(([label, value]) =>
    toggle(label, JSON.stringify(value) === JSON.stringify(current), () => pick(value)),
  );
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 * @param {(value: number) => void} pick
 */
export function stepper(value, low, high, pick) {
  /** @type {(sign: string, label: string, to: number) => Element} */
  const step = (sign, label, to) =>
    button(sign, () => pick(to), {
      disabled: to < low || to > high,
      "aria-label": label,
      "data-repeats": true,
    });
  return h(
    ".stepper",
    {},
    step("−", "Fewer", value - 1),
    h("output", {}, value),
    step("+", "More", value + 1),
  );
}

/**
 * A labelled box whose text the server checks. Refused text stays in it, beside the reason.
 * @param {Page} page
 * @param {string} box The rule or the term that it sets.
 * @param {string} label
 * @param {string | number} value
 * @param {(text: string) => object} read The rules that a text stands for.
 */
export function field({ screen, send }, box, label, value, read) {
  const refusal = screen.refusals[box];
  /** @param {Event} event */
  const onchange = (event) => {
    const text = /** @type {HTMLInputElement} */ (event.target).value.trim();
    send({ type: "rules", rules: read(text.replace(MINUS_SIGNS, "-")), box, text });
  };
  const input = h("input", {
    value: refusal?.text ?? value,
    onchange,
    maxlength: 800,
    "aria-invalid": refusal && "true",
    "aria-describedby": refusal && `refusal-${box}`,
  });
  return h(
    ".box",
    {},
    h("label.field", {}, label, input),
    refusal && h("p.refusal", { id: `refusal-${box}`, role: "alert" }, refusal.reason),
  );
}
