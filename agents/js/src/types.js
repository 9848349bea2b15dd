// The types of the public interface.

/**
 * @typedef {"stars" | "moons" | "crowns" | "towers"} ExtraSuit
 * @typedef {"spades" | "diamonds" | "clubs" | "hearts" | ExtraSuit} Suit
 * @typedef {"eleven_times_bid" | "ten_plus_bid" | "tricks_plus_ten" | "ten_times_bid"} ScoringName
 */

/**
 * @typedef {object} HouseScoring Whole numbers, each 0 if left out.
 * @property {number} [per_trick] For each trick taken, whatever was bid.
 * @property {number} [made] For a made bid.
 * @property {number} [per_bid] Times the bid, for a made bid.
 * @property {number | null} [zero_bid] For a made bid of 0, in place of `made`.
 * @property {number} [per_miss] Taken off for each trick between a missed bid and the tricks taken.
 */

/**
 * @typedef {object} Rules The options that differ from the defaults.
 * @property {"standard" | "traditional"} [preset]
 * @property {number} [players] 2 to 16; 4 by default.
 * @property {ScoringName | HouseScoring} [scoring] For any other, give the view a `payoff`.
 * @property {boolean} [hook] Whether the dealer is barred from making the bids add up; true by default.
 * @property {number} [hook_from] The hook applies only in hands of at least this many cards.
 * @property {boolean} [must_trump] Whether a seat that can't follow suit must play a trump.
 * @property {"after_dealer" | "highest_bid"} [first_lead] Who leads the first trick.
 * @property {number} [suits] 1 to 4: the first so many of spades, diamonds, clubs and hearts.
 * @property {ExtraSuit[]} [extra_suits]
 * @property {number} [lowest_number] 2 to 10; the numbers below it leave the deck.
 * @property {number} [highest_number] 10 to 20.
 * @property {number | null} [ranks] Only the strongest so many ranks stay in the deck.
 * @property {number} [decks] 1 to 8.
 * @property {string[] | null} [rank_order] Every rank once, low to high.
 * @property {number | null} [target_score] With it and `scores`, the champion plays to win.
 * @property {string | number[]} [schedule] Not used.
 * @property {number} [max_hand] Not used.
 * @property {string | string[] | null} [trumps] Not used.
 */

/**
 * @typedef {object} View All that the seat to move knows. A card is written `AS`, `10D`, `KSt`.
 * @property {Rules} rules
 * @property {number} seat Counted from 0 in the order of play.
 * @property {number} dealer
 * @property {number} hand_size The cards dealt to each seat.
 * @property {Suit | null} trump
 * @property {string[]} hand The cards that the seat still holds, in any order.
 * @property {(number | null)[]} bids By seat; null for a bid still to come.
 * @property {string[]} plays Every card of this hand so far, in the order played.
 * @property {string | null} [turned_up]
 * @property {number[] | null} [scores] Totals by seat.
 * @property {number | null} [hands_left] The hands after this one.
 * @property {number[][] | null} [payoff] This hand's scores, in place of `rules.scoring`: a row for
 *   each bid and a column for each count of tricks, both from 0 to the hand size.
 * @property {number[] | string[] | null} [legal] The bids or cards to choose from, where your rules
 *   are stricter.
 */

/**
 * @typedef {object} Values What a bot expects, from one view alone.
 * @property {Record<string, number>} points By legal move, the points to expect from this hand.
 * @property {Record<string, number>} makes By legal move, the chance of making the bid.
 * @property {number} [win] The chance of winning the match, if the view gives the standings.
 */

/**
 * @typedef {({ bid: number, card?: undefined } | { card: string, bid?: undefined })
 *   & { probabilities: Record<string, number>, values?: Values }} Move
 * A bid or a card, with the probability of each legal move, and values if the file has them.
 */

/**
 * @typedef {object} Metadata What a bot file says of itself.
 * @property {Record<string, unknown[]>} trained_on Outside these the bot plays, with a warning.
 * @property {Record<string, unknown[]>} requires Outside these it can't play.
 * @property {Record<string, unknown>} origin What made it; for people, and free in form.
 */

/**
 * @typedef {object} Bot
 * @property {Metadata} metadata
 * @property {(view: View) => Promise<Move>} move Rejects an impossible view with a `ViewError`.
 * @property {() => Promise<void>} close Lets pending moves finish, then frees the model's memory.
 */

/**
 * @typedef {object} LoadOptions
 * @property {string} [name] What errors call the file; by default its URL or its own name.
 * @property {(message: string) => void} [onWarning] Called at the first view whose rules the bot
 *   was not trained on; `console.warn` by default.
 * @property {number} [temperature] Above 0 the bot draws its moves, and 1 follows its probabilities;
 *   by default it plays the likeliest.
 * @property {number | bigint} [seed] Hashed with each view to make the draw; 0 by default.
 */

export {};
