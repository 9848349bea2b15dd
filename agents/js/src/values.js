// Reading a view's values: forgiving of spelling, strict about meaning.

import { ViewError } from "./errors.js";

/**
 * Show a caller's value briefly, on one line.
 * @param {unknown} value
 */
export function quoted(value) {
  if (Array.isArray(value)) return "a list";
  if (isObject(value)) return "an object";
  return typeof value === "string" ? JSON.stringify(value.slice(0, 40)) : String(value);
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * The one of `names` that `value` spells: `Ten Plus Bid` is `ten_plus_bid`.
 * @param {string} field
 * @param {unknown} value
 * @param {readonly string[]} names
 */
export function choice(field, value, names) {
  const text = typeof value === "string" ? value.trim().toLowerCase() : "";
  const name = text.replace(/[\s_-]+/g, "_");
  if (names.includes(name)) return name;
  throw new ViewError(field, `${quoted(value)} is unknown; choose from ${names.join(", ")}`);
}

/**
 * @param {string} field
 * @param {unknown} value
 * @param {number} low
 * @param {number} high
 * @param {string} [part] What the value is within its field.
 */
export function whole(field, value, low, high, part) {
  // Forms hand numbers over as text.
  const number = typeof value === "string" && value.trim() ? Number(value) : value;
  if (typeof number === "number" && Number.isInteger(number) && low <= number && number <= high) {
    return number;
  }
  const problem = `must be a whole number from ${low} to ${high}, not ${quoted(value)}`;
  throw new ViewError(field, part ? `${part} ${problem}` : problem);
}

/**
 * @param {string} field
 * @param {unknown} value
 * @returns {unknown[]}
 */
export function list(field, value) {
  if (!Array.isArray(value)) throw new ViewError(field, `must be a list, not ${quoted(value)}`);
  return Array.from(value);
}

/** @param {number} length */
export function range(length) {
  return Array.from({ length }, (_, index) => index);
}
