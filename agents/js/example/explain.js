// A refused view in the words of the form, whose places count from 1.

import { ViewError } from "kachuful-bot";

/** @type {[RegExp, (...found: string[]) => string][]} */
const WORDINGS = [
  [/^\w+: (.*) is not a card/, (text) => `${text} is not a card. Write cards as AS, 10D or 3C.`],
  [/^\w+: (\w+) appears/, (card) => `${card} is listed more than once.`],
  [/^hand_size: .* not 0$|^plays: (lists|the hand is over)/, () => "List the cards that you hold."],
  [/^hand_size: .* to (\d+)/, (most) => `With this many players, each gets at most ${most} cards.`],
  [/^seat: must .* to (\d+)/, (last) => `Your place must be from 1 to ${Number(last) + 1}.`],
  [
    /^seat: .* but seat (\d+)/,
    (seat) => `By these bids and cards, it is the turn of place ${Number(seat) + 1}, not yours.`,
  ],
  [/^bids: must have/, () => "There are more bids than players."],
  [/^bids: a bid .* to (\d+)/, (most) => `Write each bid as a number from 0 to ${most}.`],
  [/^bids: they add up/, () => "The dealer may not make the bids add up to the cards dealt."],
  [/^plays: a card was played/, () => "Everyone must bid before a card is played."],
  [
    /^plays: seat (\d+) revoked: it played (\w+) .* (\w+)$/,
    (seat, card, suit) =>
      `Place ${Number(seat) + 1} played ${card} after failing to follow ${suit}.`,
  ],
  [
    /^hand: .* it holds (\w+) .* (\w+)$/,
    (card, suit) => `You hold ${card}, but failed to follow ${suit}.`,
  ],
];

/** @param {unknown} error */
export function explain(error) {
  if (!(error instanceof ViewError)) return "The bot could not answer. Reload the page.";
  for (const [pattern, wording] of WORDINGS) {
    const found = error.message.match(pattern);
    if (found) return wording(...found.slice(1));
  }
  return "No game could reach this position. Check the cards and the bids.";
}
