// The test vectors, and the checks of them that Node and Chromium share.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** @import { Move, View } from "../src/index.js" */

export const ROOT = new URL("../../../", import.meta.url);
export const SAMPLE = readFileSync(new URL("docs/contract/sample.onnx", ROOT));

/**
 * @type {{
 *   tolerance: number,
 *   metadata: Record<string, string>,
 *   cases: { name: string, view: View, arrays: Record<string, unknown[]>, reply: Move }[],
 *   draws: { temperature: number, seed: string, moves: (number | string)[] }[],
 *   values: { bot: string, cases: { name: string, view: View, reply: Move }[] },
 *   refused: { name: string, view: View, field: string }[],
 * }}
 */
export const VECTORS = JSON.parse(
  readFileSync(new URL("docs/contract/vectors.json", ROOT), "utf8"),
);

/**
 * @param {Move} actual
 * @param {Move} expected
 * @param {string} name
 */
export function assertSameMove(actual, expected, name) {
  assert.deepEqual({ ...actual, probabilities: {} }, { ...expected, probabilities: {} }, name);
  assertClose(actual.probabilities, expected.probabilities, name);
}

/**
 * @param {Record<string, number>} actual
 * @param {Record<string, number>} expected
 * @param {string} name
 */
export function assertClose(actual, expected, name) {
  assert.deepEqual(Object.keys(actual), Object.keys(expected), name);
  for (const [key, figure] of Object.entries(expected)) {
    const found = actual[key];
    assert.ok(Math.abs(found - figure) <= VECTORS.tolerance, `${name}: ${key} got ${found}`);
  }
}
