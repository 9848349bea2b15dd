// Reading a JSON view, and checking that a legal game could have produced it.

import { ViewError } from "./errors.js";
import { points, readRules } from "./rules.js";
import { choice, isObject, list, quoted, range, whole } from "./values.js";

/** @import { Card, Deck } from "./deck.js" */
/** @import { Table } from "./rules.js" */

/**
 * @typedef {object} Position A checked view, with what follows from it.
 * @property {Table} rules
 * @property {number} seat
 * @property {number} dealer
 * @property {number} handSize
 * @property {boolean} hook Whether it applies in this hand.
 * @property {number[][]} payoff By bid, then by tricks taken.
 * @property {number} trump
 * @property {Card | null} turnedUp
 * @property {Card[]} hand By suit, then low to high.
 * @property {number[]} bids
 * @property {{ seat: number, card: Card }[]} plays
 * @property {number[]} tricks
 * @property {number[]} scores
 * @property {number} handsLeft
 * @property {Map<number | string, number>} legal Each move that both our rules and the view's
 *   `legal` allow, with its column in the outputs: the bid, or the card's slot.
 */

/** @typedef {Map<number, string>} Lacks The suits that a seat can't hold, by what it failed to do. */

/** No trump, no bid yet, or not known. */
export const NONE = -1;

const REQUIRED = ["rules", "seat", "dealer", "hand_size", "trump", "hand", "bids", "plays"];
const FIELDS = [...REQUIRED, "turned_up", "scores", "hands_left", "payoff", "legal"];

/**
 * @param {unknown} data
 * @returns {Position}
 */
export function readPosition(data) {
  const view = readFields(data);
  const rules = readRules(view.rules, view.payoff != null);
  const { deck, players } = rules;
  const turnedUp = view.turned_up == null ? null : deck.card("turned_up", view.turned_up);
  const largest = Math.min(26, Math.floor((deck.size - (turnedUp ? 1 : 0)) / players));
  const handSize = whole("hand_size", view.hand_size, 1, largest);
  const seat = whole("seat", view.seat, 0, players - 1);
  const dealer = whole("dealer", view.dealer, 0, players - 1);
  const trump = deck.suits.indexOf(choice("trump", view.trump ?? "none", [...deck.suits, "none"]));
  if (turnedUp && turnedUp.suit !== trump) {
    throw new ViewError("turned_up", `${turnedUp.name} is not of the trump suit`);
  }
  const bids = bySeat("bids", view.bids, players).map((bid) =>
    bid === null ? NONE : whole("bids", bid, 0, handSize, "a bid"),
  );
  const hook = handSize >= rules.hookFrom;
  const bidder = nextBidder(bids, dealer, hook ? handSize : NONE);
  const hand = readCards("hand", view.hand, deck, handSize);
  hand.sort((a, b) => a.suit - b.suit || a.strength - b.strength);
  const cards = readCards("plays", view.plays, deck, players * handSize);
  if (cards.length > 0 && bidder !== NONE) {
    throw new ViewError("plays", "a card was played before every seat had bid");
  }
  checkCopies(hand, turnedUp ? [...cards, turnedUp] : cards, deck);

  const leader = firstLeader(rules, bids, dealer);
  const { plays, tricks, lacks, turn } = replay(cards, rules, leader, trump);
  if (plays.length === players * handSize) {
    throw new ViewError("plays", "the hand is over, so it is nobody's turn");
  }
  const mover = bidder === NONE ? turn : bidder;
  if (seat !== mover) {
    throw new ViewError("seat", `it is not seat ${seat}'s turn, but seat ${mover}'s`);
  }
  checkHand(hand, handSize - Math.floor(plays.length / players), lacks[seat]);

  const scores = bySeat("scores", view.scores ?? Array(players).fill(0), players).map((total) =>
    whole("scores", total, -1e9, 1e9, "a total"),
  );
  const handsLeft = view.hands_left == null ? NONE : whole("hands_left", view.hands_left, 0, 1e6);
  const payoff = readPayoff(view.payoff, rules, handSize);
  const known = { hand, bids, plays, tricks, scores, handsLeft };
  const position = { rules, seat, dealer, handSize, hook, payoff, trump, turnedUp, ...known };
  const open = legalMoves(position);
  return { ...position, legal: view.legal == null ? open : narrowed(open, view.legal, position) };
}

/**
 * The moves that our rules allow.
 * @param {Omit<Position, "legal">} position
 * @returns {Position["legal"]}
 */
function legalMoves({ rules, seat, dealer, handSize, hook, trump, hand, bids, plays }) {
  if (bids[seat] === NONE) {
    const barred = hook && seat === dealer ? handSize - total(bids) : NONE;
    const open = range(handSize + 1).filter((bid) => bid !== barred);
    return new Map(open.map((bid) => [bid, bid]));
  }
  const led = plays[plays.length - (plays.length % rules.players)]?.card.suit;
  const duties = led === undefined ? [] : rules.mustTrump ? [led, trump] : [led];
  const owed = duties.find((suit) => hand.some((card) => card.suit === suit));
  const open = hand.filter((card) => owed === undefined || card.suit === owed);
  return new Map(open.map((card) => [card.name, hand.indexOf(card)]));
}

/**
 * @param {unknown} value
 * @param {Table} rules
 * @param {number} handSize
 */
function readPayoff(value, { scoring }, handSize) {
  const counts = range(handSize + 1);
  if (value == null) return counts.map((bid) => counts.map((taken) => points(scoring, bid, taken)));
  const rows = list("payoff", value).map((row) => list("payoff", row));
  if ([rows, ...rows].some(({ length }) => length !== counts.length)) {
    const layout = `a row for each bid and a column for each count of tricks, from 0 to ${handSize}`;
    const shape = `${counts.length} rows of ${counts.length} scores`;
    throw new ViewError("payoff", `must have ${shape}: ${layout}`);
  }
  return rows.map((row) => row.map((score) => whole("payoff", score, -1e6, 1e6, "a score")));
}

/**
 * Those of the `open` moves that a view's `legal` lists.
 * @param {Position["legal"]} open
 * @param {unknown} value
 * @param {Omit<Position, "legal">} position
 */
function narrowed(open, value, { rules, seat, bids, handSize }) {
  const moves = list("legal", value).map((move) =>
    bids[seat] === NONE
      ? whole("legal", move, 0, handSize, "a bid")
      : rules.deck.card("legal", move).name,
  );
  if (moves.length === 0) throw new ViewError("legal", "is empty");
  const forbidden = moves.find((move) => !open.has(move));
  if (forbidden === undefined) return new Map([...open].filter(([move]) => moves.includes(move)));
  const allowed = [...open.keys()].join(", ");
  throw new ViewError("legal", `the rules forbid ${forbidden} here; they allow ${allowed}`);
}

/** @param {unknown} data */
function readFields(data) {
  if (!isObject(data)) throw new ViewError("view", `must be an object, not ${quoted(data)}`);
  const unknown = Object.keys(data).find((name) => !FIELDS.includes(name));
  if (unknown !== undefined) {
    throw new ViewError(unknown, `is not a field of a view; choose from ${FIELDS.join(", ")}`);
  }
  const missing = REQUIRED.find((name) => data[name] === undefined);
  if (missing) throw new ViewError(missing, "is missing");
  return data;
}

/**
 * @param {string} field
 * @param {unknown} value
 * @param {number} players
 */
function bySeat(field, value, players) {
  const values = list(field, value);
  if (values.length === players) return values;
  throw new ViewError(field, `must have ${players} entries, one a seat, not ${values.length}`);
}

/**
 * @param {string} field
 * @param {unknown} value
 * @param {Deck} deck
 * @param {number} dealt
 */
function readCards(field, value, deck, dealt) {
  const names = list(field, value);
  if (names.length <= dealt) return names.map((name) => deck.card(field, name));
  throw new ViewError(field, `lists ${names.length} cards, more than the ${dealt} dealt`);
}

/** @param {number[]} bids */
function total(bids) {
  return bids.reduce((sum, bid) => sum + Math.max(bid, 0), 0);
}

/**
 * @param {number} players
 * @param {number} dealer
 */
function biddingOrder(players, dealer) {
  return range(players).map((step) => (dealer + 1 + step) % players);
}

/**
 * @param {Table} rules
 * @param {number[]} bids
 * @param {number} dealer
 */
function firstLeader({ players, firstLead }, bids, dealer) {
  const order = biddingOrder(players, dealer);
  if (firstLead === "after_dealer") return order[0];
  return order.reduce((highest, seat) => (bids[seat] > bids[highest] ? seat : highest));
}

/**
 * The seat that bids next, or `NONE` once all have.
 * @param {number[]} bids
 * @param {number} dealer
 * @param {number} barredTotal
 */
function nextBidder(bids, dealer, barredTotal) {
  const order = biddingOrder(bids.length, dealer);
  const next = order.find((seat) => bids[seat] === NONE);
  if (next === undefined) {
    if (total(bids) !== barredTotal) return NONE;
    throw new ViewError("bids", "they add up to the hand size, which the hook bars");
  }
  if (order.slice(order.indexOf(next)).every((seat) => bids[seat] === NONE)) return next;
  throw new ViewError("bids", `a later seat has bid out of turn, before seat ${next}`);
}

/**
 * @param {Card[]} hand
 * @param {Card[]} shown
 * @param {Deck} deck
 */
function checkCopies(hand, shown, deck) {
  const seen = [...hand, ...shown];
  for (const card of new Set(seen)) {
    const count = seen.filter((other) => other === card).length;
    if (count > deck.copies) {
      throw new ViewError(
        hand.includes(card) ? "hand" : "plays",
        `${card.name} appears ${count} times in this view, but the deck has only ${deck.copies}`,
      );
    }
  }
}

/**
 * @param {Card[]} hand
 * @param {number} held
 * @param {Lacks} lacks
 */
function checkHand(hand, held, lacks) {
  if (hand.length !== held) {
    throw new ViewError("hand", `should hold ${held} by now, not ${hand.length}`);
  }
  const card = hand.find(({ suit }) => lacks.has(suit));
  if (card) {
    const problem = `it holds ${card.name} but failed to ${lacks.get(card.suit)}`;
    throw new ViewError("hand", `this seat revoked: ${problem}`);
  }
}

/**
 * Work out who played each card, who took each trick, and which suits each seat can't hold.
 * @param {Card[]} cards
 * @param {Table} rules
 * @param {number} leader
 * @param {number} trump
 */
function replay(cards, { players, deck, mustTrump }, leader, trump) {
  /** @type {Position["plays"]} */
  const plays = [];
  /** @type {Lacks[]} */
  const lacks = range(players).map(() => new Map());
  const tricks = range(players).fill(0);
  let turn = leader;
  for (const [index, card] of cards.entries()) {
    if (lacks[turn].has(card.suit)) {
      const problem = `it played ${card.name} after failing to ${lacks[turn].get(card.suit)}`;
      throw new ViewError("plays", `seat ${turn} revoked: ${problem}`);
    }
    plays.push({ seat: turn, card });
    const trick = plays.slice(index - (index % players));
    const led = trick[0].card.suit;
    if (card.suit !== led) {
      if (mustTrump && card.suit !== trump) lacks[turn].set(trump, "trump");
      lacks[turn].set(led, `follow ${deck.suits[led]}`);
    }
    turn = (turn + 1) % players;
    if (trick.length === players) {
      turn = trick.reduce((best, play) => (beats(play.card, best.card, trump) ? play : best)).seat;
      tricks[turn] += 1;
    }
  }
  return { plays, tricks, lacks, turn };
}

/**
 * @param {Card} card
 * @param {Card} best
 * @param {number} trump
 */
function beats(card, best, trump) {
  return card.suit === best.suit ? card.strength > best.strength : card.suit === trump;
}
