// The shapes of what the server sends (see screens.py), and of the page's own state.

/**
 * @typedef {object} Terms
 * @property {number} per_trick
 * @property {number} made
 * @property {number} per_bid
 * @property {number | null} zero_bid
 * @property {number} per_miss
 */

/** @typedef {{if_made: string, if_missed: string}} Formulas */

/**
 * @typedef {object} Rules
 * @property {string} preset
 * @property {number} players
 * @property {string | number[]} schedule
 * @property {number} max_hand
 * @property {string | Terms | Formulas} scoring
 * @property {boolean} hook
 * @property {number} hook_from
 * @property {string | string[] | null} trumps
 * @property {string[]} extra_suits
 * @property {number} lowest_number
 * @property {number} highest_number
 * @property {number} decks
 * @property {string[] | null} rank_order
 * @property {number | null} target_score
 */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {boolean} person Whether the seat belongs to a person.
 * @property {boolean} away Whether that person is absent.
 * @property {boolean} bot Whether a bot makes the seat's moves.
 */

/**
 * @typedef {object} Line A finished hand on the score sheet; the lists are by seat.
 * @property {number} size
 * @property {string | null} trump
 * @property {number[]} bids
 * @property {number[]} taken
 * @property {number[]} points
 */

/**
 * @typedef {object} Board What everyone at the table can see.
 * @property {string} step Names this moment, so that a late or repeated tap is ignored.
 * @property {number} number The hand, from 0.
 * @property {number} size
 * @property {string | null} trump
 * @property {string | null} turned_up
 * @property {number} dealer
 * @property {number | null} turn Null while a finished trick is left up.
 * @property {boolean} bidding
 * @property {(number | null)[]} bids
 * @property {number[]} taken
 * @property {[number, string][]} trick Seats and their cards, from the lead.
 * @property {number | null} trick_winner
 * @property {number[] | null} points Set once the hand is played out.
 * @property {number[]} scores
 * @property {Line[]} sheet
 * @property {number[]} winners
 */

/**
 * @typedef {object} Mine What only this seat can see.
 * @property {string[]} cards
 * @property {(number | string)[]} legal
 * @property {boolean} changing Whether `legal` lists replacements for a bid already made.
 */

/**
 * @typedef {object} Screen
 * @property {"screen"} type
 * @property {string} code
 * @property {"lobby" | "playing" | "over"} phase
 * @property {boolean} host
 * @property {boolean} solo
 * @property {number | null} seat
 * @property {Seat[]} seats
 * @property {Rules} rules
 * @property {Record<string, [number, number]>} bounds The least and greatest of each numeric rule.
 * @property {{suits: string[], ranks: string[], cards: number}} deck
 * @property {number[]} hand_sizes
 * @property {Terms | null} terms Null under formulas.
 * @property {number[]} made What a made bid of 0, 1, 2 and 3 scores in the largest hand.
 * @property {string} level
 * @property {string[]} levels
 * @property {boolean} hints
 * @property {string} address Where phones find the table.
 * @property {boolean} lan
 * @property {Board | null} board
 * @property {Mine | null} mine
 */

/** @typedef {{type: "hint", step: string, move: number | string}} Hint */

/**
 * @typedef {Screen | Hint
 *   | {type: "welcome", code: string, token: string}
 *   | {type: "error" | "refused", message: string}} Message
 */

/**
 * @typedef {object} Choices What this page has picked for itself; the server never hears of it.
 * @property {"game" | "deck"} tab
 * @property {"help" | "sheet" | "seats" | null} dialog
 * @property {string | null} rank The rank being moved in the Deck tab.
 * @property {Hint | null} hint
 */

/**
 * @typedef {object} Page What every part of a room's page is drawn from.
 * @property {Screen} screen
 * @property {Choices} choices
 * @property {boolean} wide
 * @property {(message: object) => void} send
 * @property {(choices: Partial<Choices>) => void} choose
 */

export {};
