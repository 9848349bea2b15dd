// The controls that the lobby's options are made of.

import { button, h } from "./dom.js";

/** @import { Child } from "./dom.js" */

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
  return h(
    ".stepper",
    {},
    button("−", () => pick(value - 1), { disabled: value <= low, "aria-label": "Fewer" }),
    h("output", {}, value),
    button("+", () => pick(value + 1), { disabled: value >= high, "aria-label": "More" }),
  );
}

/**
 * A labelled box whose text the server checks.
 * @param {string} label
 * @param {string | number} value
 * @param {(text: string) => void} pick
 */
export function field(label, value, pick) {
  /** @param {Event} event */
  const onchange = (event) => pick(/** @type {HTMLInputElement} */ (event.target).value.trim());
  return h("label.field", {}, label, h("input", { value, onchange, maxlength: 800 }));
}
