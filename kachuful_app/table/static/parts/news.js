// What a screen reader says as one screen gives way to the next.

import { cardName } from "./cards.js";
import { unusualRules } from "./rules.js";
import { counted, handText, headline, outcome, trumpText, verdict } from "./words.js";

/** @import { Board, Screen } from "../types.js" */

/**
 * @param {Screen | null} before
 * @param {Screen} screen
 */
export function news(before, screen) {
  const { board, phase } = screen;
  if (phase === "lobby") return arrivals(before, screen);
  if (!board || phase === "waiting") return [];
  if (phase === "over") {
    if (before?.phase === "over") return [];
    return [spoken(verdict(screen, board)), `${outcome(screen, board)}.`];
  }
  const old = before?.phase === "playing" ? before.board : null;
  const earlier = old?.number === board.number ? old : null;
  const lines = earlier ? moves(screen, earlier, board) : deal(screen, board);
  if (earlier?.turn !== board.turn || earlier.step !== board.step) {
    const worthSaying = board.trick_winner !== null || board.turn === screen.seat;
    if (worthSaying) lines.push(`${spoken(headline(screen, board))}.`);
  }
  return board.points && !earlier?.points ? [...lines, ...scores(screen, board)] : lines;
}

/** @param {(string | Node)[]} parts */
function spoken(parts) {
  return parts.map((part) => (part instanceof Node ? part.textContent : part)).join("");
}

/**
 * @param {Screen} screen
 * @param {number} seat
 * @param {string} verb
 */
function does(screen, seat, verb) {
  return seat === screen.seat ? `You ${verb}` : `${screen.seats[seat]?.name} ${verb}s`;
}

/**
 * @param {Screen | null} before
 * @param {Screen} screen
 */
function arrivals(before, screen) {
  const known = (before ?? screen).seats.filter((seat) => seat.person).map((seat) => seat.name);
  const fresh = screen.seats.filter(({ person, name }) => person && !known.includes(name));
  return fresh.map(({ name }) => `${name} has joined.`);
}

/**
 * @param {Screen} screen
 * @param {Board} board
 */
function deal(screen, board) {
  const cards = screen.mine?.cards.map(cardName).join(", ");
  return [
    `${handText(screen, board)}, ${counted(board.size, "card")}. ${trumpText(board.trump)}.`,
    ...(board.number === 0 ? unusualRules(screen) : []),
    ...(cards ? [`You hold the ${cards}.`] : []),
  ];
}

/**
 * @param {Screen} screen
 * @param {Board} earlier
 * @param {Board} board
 */
function moves(screen, earlier, board) {
  const bids = board.bids.flatMap((bid, seat) =>
    bid === earlier.bids[seat] ? [] : [`${does(screen, seat, "bid")} ${bid}.`],
  );
  const sameTrick = earlier.trick_winner === null || earlier.step === board.step;
  const plays = board.trick
    .slice(sameTrick ? earlier.trick.length : 0)
    .map(([seat, card]) => `${does(screen, seat, "play")} the ${cardName(card)}.`);
  return [...bids, ...plays];
}

/**
 * @param {Screen} screen
 * @param {Board} board
 */
function scores(screen, board) {
  return (board.points ?? []).map(
    (points, seat) => `${does(screen, seat, "score")} ${points}, for ${board.scores[seat]} in all.`,
  );
}
