// The rules and the state of play, in players' words.

import { h } from "../dom.js";

const NAMES_IN_A_VERDICT = 3;

/** @import { Board, Formulas, Screen, Terms } from "../types.js" */

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} points */
export function signed(points) {
  return points > 0 ? `+${points}` : String(points).replace("-", "−");
}

/** @param {number} chance Only exactly 0 or 1 is shown as 0% or 100%. */
export function percent(chance) {
  if (chance > 0 && chance < 0.01) return "<1%";
  if (chance > 0.99 && chance < 1) return ">99%";
  return `${Math.round(100 * chance)}%`;
}

/**
 * A, B and C.
 * @template T
 * @param {T[]} items
 */
export function listed(items) {
  return items.flatMap((item, index) => [
    index === 0 ? "" : index === items.length - 1 ? " and " : ", ",
    item,
  ]);
}

/** @param {(string | number)[]} items A long list loses its middle. */
export function shortened(items) {
  return items.length > 20 ? [...items.slice(0, 12), "…", ...items.slice(-3)] : items;
}

/** @param {string} name */
export function isLong(name) {
  return name.length > 8;
}

/**
 * A name, isolated so that a right-to-left one leaves its sentence in order. It is never cut: a
 * long one is set smaller, and wraps.
 * @param {string} name
 */
export function named(name) {
  return h("bdi.name", { "data-long": name.length > 14 ? "very" : isLong(name) }, name);
}

/**
 * @param {Screen} screen
 * @param {number} seat
 */
export function nameOf(screen, seat) {
  return named(screen.seats[seat]?.name ?? "");
}

/** @param {string} level */
export function levelText(level) {
  return level === "montecarlo" ? "Monte Carlo" : capital(level);
}

/** @param {string | null} trump */
export function trumpText(trump) {
  return trump ? `${capital(trump)} are trumps` : "No trumps";
}

/** @param {Screen} screen */
export function scoringText(screen) {
  return screen.terms ? termsText(screen.terms) : formulasText(screen);
}

/** @param {Screen} screen */
function formulasText({ rules, made, hand_sizes }) {
  const { if_made, if_missed } = /** @type {Formulas} */ (rules.scoring);
  const bids = `${[...made.keys()].slice(0, -1).join(", ")} or ${made.length - 1}`;
  const cards = counted(Math.max(...hand_sizes), "card");
  const meanings = [
    ["off", "the number of tricks over or under"],
    ["size", "the number of cards dealt to each"],
  ]
    .filter(([word]) => `${if_made} ${if_missed}`.toLowerCase().includes(word))
    .map(([word, meaning]) => ` “${capital(word)}” is ${meaning}.`);
  return (
    `A made bid scores ${if_made}: with ${cards}, a bid of ${bids} scores ${made.join(", ")}. ` +
    `A miss scores ${if_missed === "0" ? "nothing" : if_missed}.${meanings.join("")}`
  );
}

/** @param {Screen["rules"] | undefined} rules */
export function hookText(rules) {
  if (rules?.hook === false) return "";
  const from = rules && rules.hook_from > 1 ? ` with ${rules.hook_from} cards or more` : "";
  return ` The dealer bids last, and${from} can't make the bids add up to the number of tricks.`;
}

/** @param {Screen["rules"] | undefined} rules */
export function followText(rules) {
  const otherwise = rules?.must_trump ? "you must play a trump if you have one" : "play anything";
  return `Follow the suit that was led; if you can't, ${otherwise}.`;
}

/** @param {Screen["rules"] | undefined} rules */
export function firstLeadText(rules) {
  if (rules?.first_lead !== "highest_bid") return "The player after the dealer leads first.";
  return "The highest bidder leads first; of equal bids, the earliest.";
}

/**
 * @param {number} lowest
 * @param {number} highest
 */
export function numbersBetween(lowest, highest) {
  return Array.from({ length: highest - lowest + 1 }, (_, index) => String(lowest + index));
}

/**
 * Every rank from low to high, with aces high.
 * @param {Screen["rules"]} rules
 */
export function usualRanks({ lowest_number, highest_number }) {
  return [...numbersBetween(lowest_number, highest_number), "J", "Q", "K", "A"];
}

/**
 * The same with aces low.
 * @param {Screen["rules"]} rules
 */
export function acesLow(rules) {
  return ["A", ...usualRanks(rules).slice(0, -1)];
}

/** @param {Terms} terms */
function termsText({ per_trick, made, per_bid, zero_bid, per_miss }) {
  const worth = [zero_bid ?? made, ...[1, 2, 3].map((bid) => made + bid * (per_bid + per_trick))];
  const missed = [
    per_trick && `scores ${per_trick} for each trick taken`,
    per_miss &&
      `${per_miss > 0 ? "costs" : "earns"} ${Math.abs(per_miss)} for each trick over or under`,
  ];
  const miss = missed.filter(Boolean).join(" and ") || "scores nothing";
  return `Making a bid of 0, 1, 2 or 3 scores ${worth.join(", ")}. A miss ${miss}.`;
}

/** @param {Screen} screen */
export function scheduleText({ hand_sizes: sizes, rules }) {
  const repeat = rules.target_score ? `, repeated until someone has ${rules.target_score}` : "";
  return `${counted(sizes.length, "hand")}: ${shortened(sizes).join(", ")}${repeat}.`;
}

/**
 * @param {Screen} screen
 * @param {Board} board
 */
export function handText(screen, board) {
  const target = screen.rules.target_score;
  const end = target ? `· first to ${target}` : `of ${screen.hand_sizes.length}`;
  return `Hand ${board.number + 1} ${end}`;
}

/** @param {Board} board */
export function totalBid(board) {
  return board.bids.map(Number).reduce((sum, bid) => sum + bid);
}

/** @param {Board} board */
export function bidsText(board) {
  const over = totalBid(board) - board.size;
  const tally = `${totalBid(board)} bid for ${counted(board.size, "trick")}`;
  if (board.bidding || !over) return tally;
  return `${tally} · ${Math.abs(over)} ${over > 0 ? "over" : "under"}`;
}

/**
 * What is happening, in a few words.
 * @param {Screen} screen
 * @param {Board} board
 */
export function headline(screen, board) {
  const winner = board.trick_winner;
  if (winner !== null) {
    if (winner === screen.seat) return ["You take the trick"];
    return [nameOf(screen, winner), " takes the trick"];
  }
  if (board.turn === null) return [];
  const verb = board.bidding ? "bid" : board.trick.length ? "play" : "lead";
  if (board.turn === screen.seat) return [`Your turn to ${verb}`];
  return [nameOf(screen, board.turn), ` to ${verb}`];
}

/**
 * @param {Screen} screen
 * @param {Board} board
 */
export function verdict(screen, { winners, ended_early }) {
  if (ended_early) return ["The match was ended early"];
  if (!winners.length) return ["Nobody reached the target"];
  if (winners.length > NAMES_IN_A_VERDICT) return [`${winners.length} players share the win!`];
  if (winners.length === 1 && winners[0] === screen.seat) return ["You win!"];
  const names = listed(winners.map((seat) => nameOf(screen, seat)));
  return [...names, winners.length === 1 ? " wins!" : " share the win!"];
}

/**
 * @param {Screen} screen
 * @param {Board} board
 */
export function outcome(screen, { scores, sheet, winners }) {
  const hands = `after ${counted(sheet.length, "hand")}`;
  if (screen.seat !== null && !winners.includes(screen.seat)) {
    return `You have ${counted(scores[screen.seat] ?? 0, "point")} ${hands}`;
  }
  return winners.length ? `${counted(Math.max(...scores), "point")} ${hands}` : `Scores ${hands}`;
}
