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
  const shape = (/** @type {Move} */ move) => ({
    ...move,
    probabilities: Object.keys(move.probabilities),
  });
  assert.deepEqual(shape(actual), shape(expected), name);
  for (const [move, chance] of Object.entries(expected.probabilities)) {
    const found = actual.probabilities[move];
    assert.ok(Math.abs(found - chance) <= VECTORS.tolerance, `${name}: ${move} got ${found}`);
  }
}
