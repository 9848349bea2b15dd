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
 * @property {boolean} must_trump
 * @property {string} first_lead
 * @property {number} suits
 * @property {string[]} extra_suits
 * @property {number} lowest_number
 * @property {number} highest_number
 * @property {number | null} ranks
 * @property {number} decks
 * @property {string[] | null} rank_order
 * @property {number | null} target_score
 */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {string | null} person Whose seat it is, by the name that they joined with.
 * @property {boolean} away Whether that person is absent.
 * @property {boolean} bot Whether a bot makes the seat's moves.
 */

/**
 * @typedef {object} Latecomer Someone in the room who has no seat in this match.
 * @property {string} name
 * @property {boolean} admitted Whether they will have one in the next.
 * @property {number | "next" | null} wish What the host has yet to answer: a bot's seat, or that.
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
 * @property {string} position Names all that a hint rests on.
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
 * @property {boolean} over
 * @property {boolean} ended_early
 */

/**
 * @typedef {object} Mine What only this seat can see.
 * @property {string[]} cards
 * @property {(number | string)[]} legal
 * @property {boolean} changing Whether `legal` also lists replacements for a bid already made.
 */

/**
 * @typedef {object} Screen
 * @property {"screen"} type
 * @property {string} code
 * @property {"lobby" | "waiting" | "playing" | "over"} phase
 * @property {boolean} host
 * @property {boolean} solo
 * @property {string | null} name Null on a big screen.
 * @property {number | null} seat
 * @property {Seat[]} seats
 * @property {Latecomer[]} latecomers
 * @property {number[]} vacancies The seats that a latecomer may ask for.
 * @property {Rules} rules
 * @property {Record<string, [number, number]>} bounds The least and greatest of each numeric rule.
 * @property {Record<string, {text: string, reason: string}>} refusals By box, for the host.
 * @property {{suits: string[], ranks: string[], cards: number}} deck
 * @property {number[]} hand_sizes
 * @property {Terms | null} terms Null under formulas.
 * @property {number[]} made What a made bid of 0, 1, 2 and 3 scores in the largest hand.
 * @property {string} level
 * @property {string[]} levels
 * @property {boolean} hints
 * @property {boolean} reviewable Whether there is a finished match to review.
 * @property {string} address Where phones find the table.
 * @property {boolean} lan
 * @property {Board | null} board
 * @property {Mine | null} mine
 */

/**
 * @typedef {object} Advice Master's move (see hints.py).
 * @property {number | string} move
 * @property {Record<string, {makes: number, points: number}>} values By legal move; in a lesson, for
 *   the move made and the better one. A chance is 0 or 1 only where that is proved.
 * @property {string | null} why
 */

/**
 * @typedef {object} Lesson A mistake, and its position.
 * @property {number} number The hand, from 0.
 * @property {number} size
 * @property {string | null} trump
 * @property {number} seat
 * @property {(number | null)[]} bids
 * @property {number[]} taken
 * @property {number[]} scores
 * @property {[number, string][]} trick
 * @property {string[]} cards
 * @property {number | string} made
 * @property {number} cost In expected points; 0 if it cost only the chance of winning.
 * @property {Advice} advice
 */

/**
 * @typedef {object} Review See reviews.py.
 * @property {"review"} type
 * @property {string[]} names
 * @property {number | null} seat
 * @property {number} choices
 * @property {number} mistakes
 * @property {Lesson[]} lessons
 * @property {number[][]} chances Of winning, by hand and seat; none if the champion can't say.
 * @property {boolean} decided Whether the last of those is the result.
 * @property {number[][]} totals By hand and seat.
 * @property {string} record
 * @property {string} file
 */

/**
 * @typedef {Screen | Review
 *   | {type: "hint", position: string, advice: Advice}
 *   | {type: "welcome", code: string, token: string}
 *   | {type: "error", message: string}
 *   | {type: "refused", message: string, gone: boolean}} Message
 */

/**
 * @typedef {object} Choices What this page has picked for itself; the server never hears of it.
 * @property {"game" | "deck" | "tricks"} tab
 * @property {"help" | "sheet" | "menu" | "end" | "leave" | "review" | null} dialog
 * @property {boolean} allRooms Whether the home page lists every room that this browser holds.
 * @property {string | null} rank The rank being moved in the Deck tab.
 * @property {{position: string, advice: Advice | null} | null} hint No advice: it is awaited.
 * @property {Review | null} review
 */

/**
 * @typedef {object} Page What every part of a room's page is drawn from.
 * @property {Screen} screen
 * @property {Choices} choices
 * @property {boolean} wide Whether the screen is a TV's or a laptop's.
 * @property {number} width In rem.
 * @property {(message: object) => void} send
 * @property {(choices: Partial<Choices>) => void} choose
 * @property {() => void} goHome Leave the page, but keep the seat.
 */

export {};
