// Drawing a move by hashing the view, bit for bit as Python does.

import { BotError } from "./errors.js";
import { quoted } from "./values.js";

/** @import { Card } from "./deck.js" */
/** @import { Position } from "./position.js" */

const SUIT_SHIFT = 5;

/**
 * @param {number} temperature
 * @param {number | bigint} seed
 */
export function checkChance(temperature, seed) {
  if (!(Number.isFinite(temperature) && temperature >= 0)) {
    throw new BotError(`temperature must be 0 or more, not ${quoted(temperature)}`);
  }
  if (!((typeof seed === "bigint" || Number.isSafeInteger(seed)) && seed >= 0)) {
    const wanted = "a whole number, 0 or more, and a BigInt from 2^53";
    throw new BotError(`seed must be ${wanted}, not ${quoted(seed)}`);
  }
}

/**
 * Raise each chance to the power of 1 / `temperature`, and scale them to add up to 1.
 * @template {{ chance: number }} T
 * @param {T[]} moves
 * @param {number} temperature
 */
export function tempered(moves, temperature) {
  const best = Math.max(...moves.map(({ chance }) => chance));
  // In JavaScript, 1 ** Infinity is not a number.
  const power = Math.min(1 / temperature, Number.MAX_VALUE);
  const weights = moves.map(({ chance }) => Math.fround(chance / best) ** power);
  const total = weights.reduce((sum, weight) => sum + weight);
  return moves.map((each, index) => ({ ...each, chance: weights[index] / total }));
}

/**
 * One of `moves`, in proportion to its chance.
 * @template {{ chance: number }} T
 * @param {T[]} moves In the order of the outputs' columns.
 * @param {Position} position
 * @param {number | bigint} seed
 */
export function draw(moves, { seat, dealer, trump, hand, bids, plays }, seed) {
  /** @param {Card} card */
  const code = ({ suit, strength }) => (suit << SUIT_SHIFT) | strength;
  const played = plays.map(({ card }) => code(card));
  const facts = [seat, dealer, trump, ...hand.map(code), ...bids, ...played];
  const key = [BigInt.asUintN(63, BigInt(seed)), ...facts.map(BigInt)].reduce(mix, 0n);
  let left = Number(key >> 32n) / 2 ** 32;
  for (const each of moves) {
    left -= each.chance;
    if (left < 0) return each;
  }
  return moves[moves.length - 1];
}

/**
 * Hash a value into a key (SplitMix64's finaliser).
 * @param {bigint} key
 * @param {bigint} value
 */
function mix(key, value) {
  let x = BigInt.asUintN(64, key + (value + 1n) * 0x9e3779b97f4a7c15n);
  x = BigInt.asUintN(64, (x ^ (x >> 30n)) * 0xbf58476d1ce4e5b9n);
  x = BigInt.asUintN(64, (x ^ (x >> 27n)) * 0x94d049bb133111ebn);
  return x ^ (x >> 31n);
}
