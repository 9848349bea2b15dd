// The host's tabs of options: the game, the deck and the tricks.

import { button, h } from "../dom.js";
import { EXTRA_SUITS, suitBadge } from "../parts/cards.js";
import { field, note, oneOf, option, stepper, toggle } from "../parts/controls.js";
import {
  acesLow,
  capital,
  firstLeadText,
  followText,
  levelText,
  numbersBetween,
  scheduleText,
  scoringText,
  usualRanks,
} from "../parts/words.js";

/** @import { Formulas, Page, Rules, Screen, Terms } from "../types.js" */

/** @typedef {(rules: Partial<Record<keyof Rules, unknown>>) => void} Change */

/** @type {[string, string][]} */
const PRESETS = [
  ["Standard", "standard"],
  ["Traditional", "traditional"],
];

/** @type {[string, string][]} */
const SCHEDULES = [
  ["Up", "up"],
  ["Up and down", "up_down"],
  ["Down", "down"],
  ["Down and up", "down_up"],
];

/** @type {[string, string][]} */
const SCORINGS = [
  ["11 × bid", "eleven_times_bid"],
  ["10 + bid", "ten_plus_bid"],
  ["10 + tricks", "tricks_plus_ten"],
  ["10 × bid", "ten_times_bid"],
];

/** @type {[string, keyof Terms][]} */
const TERMS = [
  ["Made bid", "made"],
  ["Plus, per trick bid", "per_bid"],
  ["Made bid of 0", "zero_bid"],
  ["Any trick taken", "per_trick"],
  ["Off, per trick missed", "per_miss"],
];

/** @type {[string, keyof Formulas][]} */
const FORMULAS = [
  ["If made", "if_made"],
  ["If missed", "if_missed"],
];

/** @type {[string, boolean][]} */
const DUTIES = [
  ["Play anything", false],
  ["Must trump", true],
];

/** @type {[string, string][]} */
const FIRST_LEADS = [
  ["After the dealer", "after_dealer"],
  ["Highest bid", "highest_bid"],
];

const FIRST_TERMS = { made: 10, per_bid: 1 };
const FIRST_FORMULAS = { if_made: "10 + bid^2", if_missed: "-5 * off" };

/** @type {[string, boolean][]} */
const SWITCH = [
  ["On", true],
  ["Off", false],
];

/** @param {Page} page */
export function gameOptions(page) {
  const { screen, send } = page;
  const { rules, bounds } = screen;
  const [fewest, most] = bounds.players;
  /** @type {Change} */
  const change = (rules) => send({ type: "rules", rules });
  const people = screen.seats.filter((seat) => seat.person).length;
  return [
    option(
      "Seats",
      stepper(rules.players, Math.max(fewest, people), most, (players) => change({ players })),
    ),
    option(
      "Bots",
      screen.levels.map((level) =>
        toggle(levelText(level), level === screen.level, () => send({ type: "level", level })),
      ),
    ),
    option(
      "Preset",
      oneOf(PRESETS, rules.preset, (preset) => change({ preset })),
    ),
    ...handSizes(page, change),
    scoring(page, change),
    trumps(screen, change),
    option(
      "Screw the dealer",
      oneOf(SWITCH, rules.hook, (hook) => change({ hook })),
      h("span.note", {}, "The dealer can't make the bids add up."),
    ),
    rules.hook &&
      option(
        "From hands of",
        stepper(rules.hook_from, ...bounds.hook_from, (hook_from) => change({ hook_from })),
        h("span.note", {}, "In smaller hands the dealer may bid anything."),
      ),
    option(
      "Target score",
      toggle("None", !rules.target_score, () => change({ target_score: null })),
      field(page, "target_score", "First to", rules.target_score ?? "", (text) => ({
        target_score: text || null,
      })),
    ),
    option(
      "Hints",
      oneOf(SWITCH, screen.hints, (allowed) => send({ type: "hints", allowed })),
    ),
  ];
}

/**
 * @param {Page} page
 * @param {Change} change
 */
function handSizes(page, change) {
  const { screen } = page;
  const { schedule, max_hand } = screen.rules;
  const listed = Array.isArray(schedule);
  const largest = Math.max(...screen.hand_sizes);
  /** @param {string} text */
  const list = (text) => ({ schedule: text.split(/[\s,]+/).filter(Boolean) });
  return [
    option(
      "Hand sizes",
      oneOf(SCHEDULES, schedule, (schedule) => change({ schedule })),
      toggle("My own", listed, () => change({ schedule: screen.hand_sizes })),
      note(scheduleText(screen)),
    ),
    listed
      ? option("Cards in each hand", field(page, "schedule", "In order", schedule.join(", "), list))
      : option(
          "Largest hand",
          stepper(max_hand, ...screen.bounds.max_hand, (max_hand) => change({ max_hand })),
          largest < max_hand && h("span.note", {}, `This deck is enough for ${largest} each.`),
        ),
  ];
}

/**
 * @param {Page} page
 * @param {Change} change
 */
function scoring(page, change) {
  const { screen } = page;
  const { rules, terms } = screen;
  const house = terms !== null && typeof rules.scoring !== "string";
  const formulas = terms ? null : /** @type {Formulas} */ (rules.scoring);
  /** @param {[string, keyof Terms]} term */
  const box = ([label, term]) =>
    field(page, term, label, terms?.[term] ?? "", (text) => ({
      scoring: { ...terms, [term]: readTerm(term, text) },
    }));
  /** @param {[string, keyof Formulas]} formula */
  const formulaBox = ([label, name]) =>
    h(
      ".formula",
      {},
      field(page, name, label, formulas?.[name] ?? "", (text) => ({
        scoring: { ...formulas, [name]: text || "0" },
      })),
    );
  return option(
    "A made bid is worth",
    oneOf(SCORINGS, rules.scoring, (scoring) => change({ scoring })),
    toggle("House rules", house, () => change({ scoring: terms ?? FIRST_TERMS })),
    toggle("Formulas", !terms, () => change({ scoring: formulas ?? FIRST_FORMULAS })),
    note(scoringText(screen)),
    house && TERMS.map(box),
    formulas && FORMULAS.map(formulaBox),
    formulas && note("Use bid, tricks, size, off, + - * / // ^, min, max, abs, a if c else b."),
  );
}

/**
 * @param {keyof Terms} term
 * @param {string} text
 */
function readTerm(term, text) {
  if (!text) return term === "zero_bid" ? null : 0;
  // People write a penalty as 5 or as −5, and mean the same.
  return term === "per_miss" ? text.replace(/^-\s*(?=\d+$)/, "") : text;
}

/**
 * @param {Screen} screen
 * @param {Change} change
 */
function trumps({ rules, deck }, change) {
  const cycle = Array.isArray(rules.trumps) ? rules.trumps : null;
  const orNone = rules.trumps === "turn_up_or_none";
  const all = [...deck.suits, "none"];
  /** @param {string[]} listed */
  const editor = (listed) => [
    note([
      "In turn (tap to drop): ",
      ...listed.map((suit, index) =>
        button(suitBadge(suit), () => change({ trumps: listed.filter((_, at) => at !== index) }), {
          disabled: listed.length === 1,
        }),
      ),
    ]),
    note([
      "Add: ",
      ...all.map((suit) => button(suitBadge(suit), () => change({ trumps: [...listed, suit] }))),
    ]),
  ];
  return option(
    "Trumps",
    toggle("Each suit in turn", rules.trumps === null, () => change({ trumps: null })),
    toggle("Turn up a card", rules.trumps === "turn_up", () => change({ trumps: "turn_up" })),
    toggle("Turn up, or none", orNone, () => change({ trumps: "turn_up_or_none" })),
    toggle("My own order", cycle !== null, () => change({ trumps: cycle ?? all })),
    cycle && editor(cycle),
    orNone && note("A hand may use the whole deck, and then has no trumps."),
  );
}

/** @param {Page} page */
export function trickOptions({ screen: { rules }, send }) {
  /** @type {Change} */
  const change = (rules) => send({ type: "rules", rules });
  return [
    option(
      "First lead",
      oneOf(FIRST_LEADS, rules.first_lead, (first_lead) => change({ first_lead })),
      note(firstLeadText(rules)),
    ),
    option(
      "If you can't follow",
      oneOf(DUTIES, rules.must_trump, (must_trump) => change({ must_trump })),
      note(followText(rules)),
    ),
  ];
}

/** @param {Page} page */
export function deckOptions(page) {
  const { rules, bounds, deck } = page.screen;
  /** @type {Change} */
  const change = (rules) => page.send({ type: "rules", rules });
  /** @param {string} suit */
  const extraSuit = (suit) => {
    const added = rules.extra_suits.includes(suit);
    const others = rules.extra_suits.filter((each) => each !== suit);
    const extra_suits = added ? others : [...others, suit];
    return toggle([suitBadge(suit), capital(suit)], added, () =>
      change({ extra_suits, suits: 4, trumps: trumpsWithout(rules, added ? [suit] : []) }),
    );
  };
  /** @param {number} suits */
  const keepSuits = (suits) =>
    change({ suits, extra_suits: [], trumps: trumpsWithout(rules, deck.suits.slice(suits)) });
  const everyRank = usualRanks(rules).length;
  /**
   * A limit on the ranks lapses once it would keep them all.
   * @param {number | null} kept
   * @param {number} among
   */
  const limit = (kept, among) => (kept !== null && kept < among ? kept : null);
  /** @param {number} highest_number */
  const renumber = (highest_number) =>
    change({
      highest_number,
      rank_order: reordered(rules, highest_number),
      ranks: limit(rules.ranks, usualRanks({ ...rules, highest_number }).length),
    });
  /** @param {number} lowest_number */
  const strip = (lowest_number) =>
    change({
      lowest_number,
      rank_order: stripped(rules, lowest_number),
      ranks: limit(rules.ranks, usualRanks({ ...rules, lowest_number }).length),
    });
  return [
    option("Suits", stepper(rules.suits, ...bounds.suits, keepSuits)),
    option("Extra suits", EXTRA_SUITS.map(extraSuit)),
    option(
      "Lowest number",
      stepper(rules.lowest_number, ...bounds.lowest_number, strip),
      h("span.note", {}, "The numbers below it leave the deck."),
    ),
    option(
      "Highest number",
      stepper(rules.highest_number, ...bounds.highest_number, renumber),
      h("span.note", {}, "Added numbers rank between the 10 and the jack."),
    ),
    option(
      "Ranks",
      stepper(deck.ranks.length, bounds.ranks[0], everyRank, (kept) =>
        change({ ranks: limit(kept, everyRank) }),
      ),
      h("span.note", {}, "Only the strongest so many stay in the deck."),
    ),
    option(
      "Decks",
      stepper(rules.decks, ...bounds.decks, (decks) => change({ decks })),
      h("span.note", {}, "Of two identical cards, the first played wins."),
    ),
    rankOrder(page, change),
    option("In all", h("strong", {}, `${deck.cards} cards`), deck.suits.map(suitBadge)),
  ];
}

/**
 * The host's trumps, less the suits that leave the deck.
 * @param {Rules} rules
 * @param {string[]} gone
 */
function trumpsWithout({ trumps }, gone) {
  const left = Array.isArray(trumps) ? trumps.filter((suit) => !gone.includes(suit)) : trumps;
  return left?.length ? left : null;
}

/**
 * The host's rank order with the lowest number added or taken away.
 * @param {Rules} rules
 * @param {number} lowest
 */
function stripped({ rank_order, lowest_number }, lowest) {
  const bottom = numbersBetween(lowest, lowest_number);
  return rank_order?.flatMap((rank) => (rank === String(lowest_number) ? bottom : [rank])) ?? null;
}

/**
 * The host's rank order with the highest number added or taken away.
 * @param {Rules} rules
 * @param {number} highest
 */
function reordered({ rank_order, highest_number }, highest) {
  const top = numbersBetween(highest_number, highest);
  return rank_order?.flatMap((rank) => (rank === String(highest_number) ? top : [rank])) ?? null;
}

/**
 * @param {Page} page
 * @param {Change} change
 */
function rankOrder({ screen, choices, choose }, change) {
  const { rules } = screen;
  const ranks = rules.rank_order ?? usualRanks(rules);
  const at = ranks.indexOf(choices.rank ?? "");
  /**
   * @param {string} label
   * @param {number} to
   */
  const mover = (label, to) => {
    const rank_order = ranks.filter((_, index) => index !== at);
    rank_order.splice(to, 0, choices.rank ?? "");
    const disabled = at < 0 || to < 0 || to >= ranks.length;
    return button(label, () => change({ rank_order }), { disabled, "data-repeats": true });
  };
  /** @type {[string, string[]][]} */
  const usual = [
    ["Aces high", usualRanks(rules)],
    ["Aces low", acesLow(rules)],
  ];
  return option(
    "Rank order",
    oneOf(usual, ranks, (rank_order) => change({ rank_order })),
    note("Low to high. Tap a rank to move it."),
    h(
      ".ranks",
      {},
      ranks.map((rank) => toggle(rank, rank === choices.rank, () => choose({ rank }))),
    ),
    mover("← Weaker", at - 1),
    mover("Stronger →", at + 1),
  );
}
