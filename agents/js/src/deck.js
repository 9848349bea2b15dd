// Decks, and cards as text.

import { ViewError } from "./errors.js";
import { quoted } from "./values.js";

/** @typedef {{ name: string, suit: number, strength: number }} Card */

/** @type {Record<string, string>} */
export const SUIT_LETTERS = {
  spades: "S",
  diamonds: "D",
  clubs: "C",
  hearts: "H",
  stars: "St",
  moons: "Mo",
  crowns: "Cr",
  towers: "To",
};

/** The cards in play: `copies` of each rank (listed low to high) in each suit. */
export class Deck {
  /** @type {Map<string, Card>} */
  #cards = new Map();

  /**
   * @param {string[]} suits
   * @param {string[]} ranks
   * @param {number} copies
   */
  constructor(suits, ranks, copies) {
    this.suits = suits;
    this.ranks = ranks;
    this.copies = copies;
    this.size = suits.length * ranks.length * copies;
    for (const [suit, suitName] of suits.entries()) {
      for (const [strength, rank] of ranks.entries()) {
        const name = rank + SUIT_LETTERS[suitName];
        this.#cards.set(name.toUpperCase(), { name, suit, strength });
      }
    }
  }

  /**
   * The card for a text in any letter case, with `T` for 10 or a suit symbol. Identical cards are
   * one object.
   * @param {string} field
   * @param {unknown} text
   */
  card(field, text) {
    const tidy = (typeof text === "string" ? text : "")
      // Phones add a variation selector after a suit symbol to make it an emoji.
      .replace(/\s|\ufe0e|\ufe0f/g, "")
      .replace(/[♠♦♣♥♤♢♧♡]/g, (symbol) => "SDCHSDCH"["♠♦♣♥♤♢♧♡".indexOf(symbol)])
      .toUpperCase()
      .replace(/^T/, "10");
    const card = this.#cards.get(tidy);
    if (card) return card;
    const letters = this.suits.map((suit) => SUIT_LETTERS[suit]);
    throw new ViewError(
      field,
      `${quoted(text)} is not a card of this deck; ` +
        `write a rank (${this.ranks.join(", ")}) and then a suit (${letters.join(", ")})`,
    );
  }
}
