// A table's rules in a few sentences, with those that would surprise a player picked out.

import { h } from "../dom.js";
import {
  acesLow,
  firstLeadText,
  followText,
  listed,
  scheduleText,
  scoringText,
  shortened,
  usualRanks,
} from "./words.js";

/** @import { Screen } from "../types.js" */

/**
 * @param {Screen} screen
 * @returns {[text: string, unusual: boolean]}
 */
function rankSentence({ rules, deck }) {
  const order = deck.ranks.join(" ");
  if (order === usualRanks(rules).join(" ")) return ["Aces are high.", false];
  return [order === acesLow(rules).join(" ") ? "Aces are low." : `Low to high: ${order}.`, true];
}

/** @param {Screen} screen */
export function trumpsText({ rules, deck }) {
  if (rules.trumps === "turn_up") return "A card is turned up to name trumps.";
  if (rules.trumps === "turn_up_or_none") {
    return "A card is turned up to name trumps; if none is left, there are no trumps.";
  }
  const cycle = Array.isArray(rules.trumps) ? rules.trumps : deck.suits;
  if (new Set(cycle).size > 1) return `Trumps go in turn: ${shortened(cycle).join(", ")}.`;
  return cycle[0] === "none" ? "There are no trumps." : `Trumps are always ${cycle[0]}.`;
}

/**
 * @param {Screen} screen
 * @returns {[text: string, unusual: boolean][]}
 */
function sentences(screen) {
  const { rules, deck } = screen;
  const { extra_suits, lowest_number, highest_number, decks, hook, hook_from } = rules;
  const from = hook_from > 1 ? `With ${hook_from} cards or more, the` : "The";
  /** @type {[boolean, string][]} */
  const additions = [
    [rules.must_trump, followText(rules)],
    [rules.first_lead !== "after_dealer", firstLeadText(rules)],
    [rules.suits < 4, `The deck has only ${listed(deck.suits).join("")}.`],
    [extra_suits.length > 0, `Extra suits: ${listed(extra_suits).join("")}.`],
    [
      rules.ranks === null && (lowest_number !== 2 || highest_number !== 10),
      `Numbers run from ${lowest_number} to ${highest_number}.`,
    ],
    [decks > 1, `${decks} decks: of identical cards, the first wins.`],
  ];
  const added = additions.filter(([applies]) => applies).map(([, text]) => text);
  return [
    rankSentence(screen),
    [trumpsText(screen), rules.trumps !== null],
    ...added.map((text) => /** @type {[string, boolean]} */ ([text, true])),
    [
      hook ? `${from} dealer can't make the bids add up.` : "The dealer may bid anything.",
      !hook || hook_from > 1,
    ],
    [scoringText(screen), rules.scoring !== "eleven_times_bid"],
  ];
}

/** @param {Screen} screen */
export function unusualRules(screen) {
  return sentences(screen).flatMap(([text, unusual]) => (unusual ? [text] : []));
}

/**
 * All of them, for those who wait for a deal.
 * @param {Screen} screen
 */
export function rulesPanel(screen) {
  const items = sentences(screen).map(([text, unusual]) =>
    h("li", {}, unusual ? h("strong", {}, text) : text),
  );
  return h(
    "section.panel.rules",
    {},
    h("h2", {}, "The rules"),
    h("ul", {}, items, h("li", {}, scheduleText(screen))),
  );
}

/**
 * Only the unusual ones, for the table.
 * @param {Screen} screen
 */
export function rulesReminder(screen) {
  const unusual = unusualRules(screen);
  return unusual.length > 0 && h("p.reminder", {}, unusual.join(" "));
}

/**
 * An unusual rank order, which decides every trick and so stays on the table.
 * @param {Screen} screen
 */
export function rankReminder(screen) {
  const [text, unusual] = rankSentence(screen);
  return unusual && h("p.reminder", {}, text);
}
