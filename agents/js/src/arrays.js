// The arrays that a bot file takes.

import { NONE } from "./position.js";

/** @import { Card } from "./deck.js" */
/** @import { Position } from "./position.js" */
/** @typedef {number | number[] | number[][]} Row */

/** @param {Card} card */
const pair = (card) => [card.suit, card.strength];

/**
 * Each input's row for one view.
 * @type {Record<string, (position: Position) => Row>}
 */
export const INPUTS = {
  hand: ({ hand }) => hand.map(pair),
  // No axis may be empty.
  plays: ({ plays }) =>
    plays.length > 0 ? plays.map(({ seat, card }) => [seat, ...pair(card)]) : [[NONE, NONE, NONE]],
  bids: ({ bids }) => bids,
  tricks: ({ tricks }) => tricks,
  players: ({ rules }) => rules.players,
  seat: ({ seat }) => seat,
  dealer: ({ dealer }) => dealer,
  hand_size: ({ handSize }) => handSize,
  trump: ({ trump }) => trump,
  turned_up: ({ turnedUp }) => (turnedUp ? pair(turnedUp) : [NONE, NONE]),
  hook: ({ hook }) => Number(hook),
  deck: ({ rules: { deck } }) => [deck.suits.length, deck.ranks.length, deck.copies],
  payoff: ({ payoff }) => payoff,
  scores: ({ scores }) => scores,
  hands_left: ({ handsLeft }) => handsLeft,
};

/**
 * One input as a batch of one view.
 * @param {string} name
 * @param {Position} position
 */
export function inputArray(name, position) {
  const batch = [INPUTS[name](position)];
  return { data: Int32Array.from(batch.flat(2)), shape: shapeOf(batch) };
}

/**
 * One input as a portable file takes it: floats, padded to a fixed shape.
 * @param {string} name
 * @param {Position} position
 * @param {number[]} shape
 */
export function portableArray(name, position, shape) {
  return Float32Array.from(padded([INPUTS[name](position)], shape));
}

/**
 * @param {any} value
 * @param {number[]} shape
 * @returns {number[]}
 */
function padded(value, [length, ...inner]) {
  if (length === undefined) return [value ?? NONE];
  return Array.from({ length }, (_, at) => padded(value?.[at], inner)).flat();
}

/**
 * @param {unknown} value
 * @returns {number[]}
 */
function shapeOf(value) {
  return Array.isArray(value) ? [value.length, ...shapeOf(value[0])] : [];
}
