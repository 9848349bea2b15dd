// Playing to win a match that ends at a target score, and so has no known length.

import { NONE } from "./position.js";

/** @import { Position } from "./position.js" */

const MAX_HANDS = 200;

/**
 * The position, with a guess at the hands left if it has a target score and some total.
 * The guess is that the leader makes a fair share of the tricks in every hand like this one.
 * @param {Position} position
 * @returns {Position}
 */
export function withHandsLeft(position) {
  const { rules, scores, handSize, payoff, handsLeft } = position;
  const fair = Math.round(handSize / rules.players);
  const pace = payoff[fair][fair];
  if (rules.target === null || handsLeft !== NONE || pace <= 0 || !scores.some(Boolean)) {
    return position;
  }
  const guess = Math.floor((rules.target - Math.max(...scores) - 1) / pace);
  return { ...position, handsLeft: Math.min(Math.max(guess, 0), MAX_HANDS) };
}
