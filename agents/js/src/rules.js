// The rules of a view: the table's size, the deck, the rules of play and the scoring.

import { Deck, SUIT_LETTERS } from "./deck.js";
import { ViewError } from "./errors.js";
import { choice, isObject, quoted, range, whole } from "./values.js";

/**
 * @typedef {{ per_trick: number, made: number, per_bid: number, zero_bid: number | null,
 *   per_miss: number }} Terms
 */

/**
 * @typedef {object} Table
 * @property {number} players
 * @property {Deck} deck
 * @property {number} hookFrom Infinite without a hook.
 * @property {boolean} mustTrump
 * @property {string} firstLead
 * @property {number | null} target The total that ends the match.
 * @property {string | Terms} scoring "payoff" if the view gives that.
 */

const SUITS = Object.keys(SUIT_LETTERS);
const OPTIONS = [
  ...["preset", "players", "scoring", "hook", "extra_suits", "highest_number", "decks"],
  ...["rank_order", "target_score", "schedule", "max_hand", "trumps"],
  ...["hook_from", "lowest_number", "must_trump", "first_lead", "suits", "ranks"],
];

/** @type {Terms} */
const NO_TERMS = { per_trick: 0, made: 0, per_bid: 0, zero_bid: null, per_miss: 0 };

/** @type {Record<string, Terms>} */
const SCORINGS = {
  eleven_times_bid: { ...NO_TERMS, per_bid: 11, zero_bid: 10 },
  ten_plus_bid: { ...NO_TERMS, made: 10, per_bid: 1 },
  tricks_plus_ten: { ...NO_TERMS, per_trick: 1, made: 10 },
  ten_times_bid: { ...NO_TERMS, per_bid: 10, zero_bid: 10 },
};

/**
 * @param {unknown} data
 * @param {boolean} hasPayoff Whether the view has a `payoff`, which takes the scoring's place.
 * @returns {Table}
 */
export function readRules(data, hasPayoff) {
  const options = readOptions(data, OPTIONS);
  const { preset = "standard", players = 4, hook = true, hook_from = 1 } = options;
  const { must_trump = false, first_lead = "after_dealer", target_score = null } = options;
  const traditional = choice("rules", preset, ["standard", "traditional"]) === "traditional";
  const { scoring = traditional ? "tricks_plus_ten" : "eleven_times_bid" } = options;
  const hookFrom = whole("rules", hook_from, 1, 26, "hook_from");
  const seats = whole("rules", players, 2, 16, "players");
  const hasTarget = !/^\s*(null|none)\s*$/i.test(String(target_score));
  const deck = readDeck(options);
  if (deck.size < seats) {
    throw new ViewError("rules", `${deck.size} cards are too few for ${seats} players`);
  }
  return {
    players: seats,
    target: hasTarget ? whole("rules", target_score, 1, 1e6, "target_score") : null,
    deck,
    hookFrom: readSwitch("hook", hook) ? hookFrom : Number.POSITIVE_INFINITY,
    mustTrump: readSwitch("must_trump", must_trump),
    firstLead: choice("rules", first_lead, ["after_dealer", "highest_bid"]),
    scoring: hasPayoff ? "payoff" : readScoring(scoring),
  };
}

/**
 * What a hand is worth to a seat.
 * @param {string | Terms} scoring
 * @param {number} bid
 * @param {number} tricks
 */
export function points(scoring, bid, tricks) {
  const terms = typeof scoring === "string" ? SCORINGS[scoring] : scoring;
  const base = terms.per_trick * tricks;
  if (bid !== tricks) return base - terms.per_miss * Math.abs(bid - tricks);
  return base + (bid === 0 ? (terms.zero_bid ?? terms.made) : terms.made + terms.per_bid * bid);
}

/**
 * @param {unknown} data
 * @param {string[]} names
 */
function readOptions(data, names) {
  if (!isObject(data)) throw new ViewError("rules", `must be an object, not ${quoted(data)}`);
  /** @type {Record<string, unknown>} */
  const options = {};
  for (const [key, value] of Object.entries(data)) {
    const name = choice("rules", key, names);
    if (name in options) throw new ViewError("rules", `"${name}" is given twice`);
    if (value !== undefined) options[name] = value;
  }
  return options;
}

/**
 * @param {unknown} value
 * @returns {string | Terms}
 */
function readScoring(value) {
  if (!isObject(value)) return choice("rules", value, Object.keys(SCORINGS));
  const given = readOptions(value, [...Object.keys(NO_TERMS), "if_made", "if_missed"]);
  if ("if_made" in given || "if_missed" in given) {
    throw new ViewError("rules", "formulas are not read here; give the view a payoff instead");
  }
  const terms = Object.entries(given)
    .filter(([name, term]) => name !== "zero_bid" || term !== null)
    .map(([name, term]) => [name, whole("rules", term, -10_000, 10_000, name)]);
  return { ...NO_TERMS, ...Object.fromEntries(terms) };
}

/**
 * @param {string} name
 * @param {unknown} value
 */
function readSwitch(name, value) {
  if (typeof value === "boolean") return value;
  throw new ViewError("rules", `${name} must be true or false, not ${quoted(value)}`);
}

/** @param {Record<string, unknown>} options */
function readDeck(options) {
  const { suits = 4, lowest_number = 2, highest_number = 10, decks = 1 } = options;
  const lowest = whole("rules", lowest_number, 2, 10, "lowest_number");
  const highest = whole("rules", highest_number, 10, 20, "highest_number");
  return new Deck(
    readSuits(whole("rules", suits, 1, 4, "suits"), options.extra_suits),
    strongest(readRanks(lowest, highest, options.rank_order), options.ranks ?? "all"),
    whole("rules", decks, 1, 8, "decks"),
  );
}

/**
 * @param {string[]} order Every rank, low to high.
 * @param {unknown} ranks How many to keep.
 */
function strongest(order, ranks) {
  if (typeof ranks === "string" && /^\s*(all|none)\s*$/i.test(ranks)) return order;
  const kept = whole("rules", ranks, 2, 23, "ranks");
  if (kept <= order.length) return order.slice(-kept);
  throw new ViewError("rules", `the deck has only ${order.length} ranks to keep, not ${kept}`);
}

/**
 * @param {number} count Of the four usual suits.
 * @param {unknown} value The extra suits.
 */
function readSuits(count, value) {
  const extra = items(value).map((suit) => choice("rules", suit, SUITS.slice(4)));
  if (new Set(extra).size < extra.length) {
    throw new ViewError("rules", "extra_suits lists a suit twice");
  }
  if (count < 4 && extra.length > 0) {
    throw new ViewError("rules", `suits must be 4 in a deck with extra_suits, not ${count}`);
  }
  return SUITS.filter((suit, index) => index < count || extra.includes(suit));
}

/**
 * @param {number} lowest
 * @param {number} highest
 * @param {unknown} order
 */
function readRanks(lowest, highest, order) {
  const usual = [
    ...range(highest + 1)
      .slice(lowest)
      .map(String),
    "J",
    "Q",
    "K",
    "A",
  ];
  if (order === undefined || order === null) return usual;
  const ranks = items(order).map((rank) => String(rank).trim().toUpperCase().replace(/^T$/, "10"));
  if (ranks.length !== usual.length || !usual.every((rank) => ranks.includes(rank))) {
    throw new ViewError("rules", `rank_order must list ${usual.join(", ")} once each`);
  }
  return ranks;
}

/**
 * A list, or the words of a text.
 * @param {unknown} value
 * @returns {unknown[]}
 */
function items(value) {
  return typeof value === "string" ? (value.match(/[^\s,]+/g) ?? []) : [value ?? []].flat();
}
