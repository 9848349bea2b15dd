// A table's rules in a few sentences, with those that would surprise a player picked out.

import { h } from "./dom.js";
import { listed, scheduleText, scoringText } from "./words.js";

/** @import { Screen } from "./types.js" */

/**
 * @param {Screen} screen
 * @returns {[text: string, unusual: boolean][]}
 */
function sentences(screen) {
  const { rules, deck } = screen;
  const { extra_suits, lowest_number, highest_number, decks, hook, hook_from } = rules;
  const numbers = Array.from(deck.ranks.slice(4), (_, index) => lowest_number + index).join(" ");
  const order = deck.ranks.join(" ");
  const [high, low] = [order === `${numbers} J Q K A`, order === `A ${numbers} J Q K`];
  const from = hook_from > 1 ? `With ${hook_from} cards or more, the` : "The";
  /** @type {[boolean, string][]} */
  const additions = [
    [extra_suits.length > 0, `Extra suits: ${listed(extra_suits).join("")}.`],
    [numbers !== "2 3 4 5 6 7 8 9 10", `Numbers run from ${lowest_number} to ${highest_number}.`],
    [decks > 1, `${decks} decks: of identical cards, the first wins.`],
  ];
  const added = additions.filter(([applies]) => applies).map(([, text]) => text);
  return [
    [high ? "Aces are high." : low ? "Aces are low." : `Low to high: ${order}.`, !high],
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
