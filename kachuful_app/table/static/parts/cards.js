// Suits and cards, drawn as shapes so that they need no font and no sense of colour.

import { h } from "../dom.js";

/** @type {Record<string, string>} Outlines in a square of 100. */
const SHAPES = {
  spades:
    "M50 3C38 22 7 38 7 60c0 21 27 27 39 10-1 13-5 21-13 27h34c-8-6-12-14-13-27 12 17 39 11 39-10C93 38 62 22 50 3z",
  diamonds: "M50 1Q67 28 89 50 67 72 50 99 33 72 11 50 33 28 50 1z",
  clubs:
    "M38 42a21 21 0 1 1 24 0a21 21 0 1 1-8 25c1 15 5 24 13 30H33c8-6 12-15 13-30a21 21 0 1 1-8-25z",
  hearts: "M50 95C38 75 4 57 4 31 4 4 42-1 50 27 58-1 96 4 96 31c0 26-34 44-46 64z",
  stars: "M50 3l13 32 35 3-27 22 9 35-30-19-30 19 9-35L2 38l35-3z",
  moons: "M56 4a46 46 0 1 0 39 63A37 37 0 0 1 56 4z",
  crowns: "M2 22l27 24L50 8l21 38 27-24-11 52H13zM13 80h74v12H13z",
  towers:
    "M18 4h15v13h10V4h14v13h10V4h15v28l-9 8v40l10 8v9H59V76a9 9 0 0 0-18 0v21H17v-9l10-8V40l-9-8z",
};

/** @type {Record<string, string>} */
const SUIT_OF = {
  S: "spades",
  D: "diamonds",
  C: "clubs",
  H: "hearts",
  St: "stars",
  Mo: "moons",
  Cr: "crowns",
  To: "towers",
};

/** @type {Record<string, string>} */
const COURT = { J: "jack", Q: "queen", K: "king", A: "ace" };

export const EXTRA_SUITS = Object.keys(SHAPES).slice(4);

/** @param {string} suit */
export function suitIcon(suit) {
  const outline = h("path", { d: SHAPES[suit] });
  return h(`svg.suit.${suit}`, { viewBox: "0 0 100 100", "aria-hidden": "true" }, outline);
}

/**
 * A suit on a pale disc, which shows on any background.
 * @param {string | null} suit Null or `none` for no trumps.
 */
export function suitBadge(suit) {
  const drawn = suit !== null && suit in SHAPES;
  const label = drawn ? suit : "no trumps";
  return h(
    "span.badge",
    { role: "img", "aria-label": label },
    drawn ? suitIcon(suit) : h("b", {}, "NT"),
  );
}

/** @param {string} card Such as `10D` or `KSt`. */
export function split(card) {
  const [, rank = "", letters = ""] = /^(\d+|[JQKA])(.+)$/.exec(card) ?? [];
  return { rank, suit: SUIT_OF[letters] ?? "" };
}

/** @param {string} card */
export function cardName(card) {
  const { rank, suit } = split(card);
  return `${COURT[rank] ?? rank} of ${suit}`;
}

/**
 * @param {string} card
 * @param {Parameters<typeof h>[1]} attributes With an `onclick`, the card is a button.
 */
export function cardFace(card, attributes = {}) {
  const { rank, suit } = split(card);
  const [tag, role] = attributes.onclick ? ["button", null] : ["span", "img"];
  return h(
    `${tag}.card.${suit}`,
    { role, "aria-label": cardName(card), "data-card": card, "data-key": card, ...attributes },
    h("b", {}, rank),
    suitIcon(suit),
  );
}
