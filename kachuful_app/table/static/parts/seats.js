// The seats: round a table on a wide screen, and as a list on a phone.

import { button, h } from "../dom.js";
import { cardFace } from "./cards.js";
import { nameOf, signed } from "./words.js";

/** @import { Board, Page } from "../types.js" */

/**
 * A seat's name, and its tricks against its bid.
 * @param {Page} page
 * @param {Board} board
 * @param {number} seat
 */
export function plate({ screen, send }, board, seat) {
  const { away, bot } = screen.seats[seat] ?? {};
  const bid = board.bids[seat] ?? null;
  const taken = board.taken[seat] ?? 0;
  const points = board.points?.[seat];
  const standing =
    taken === bid ? "made" : points !== undefined || taken > Number(bid) ? "missed" : "";
  let tally = [h("small", {}, seat === board.turn ? "bidding…" : "to bid")];
  if (bid !== null && board.bidding) tally = [h("small", {}, "bid"), h("b", {}, bid)];
  else if (points !== undefined)
    tally = [h("small", {}, `${taken} of ${bid}`), h("em", {}, signed(points))];
  else if (bid !== null) tally = [h("b", {}, taken), h("small", {}, "of"), h("b", {}, bid)];
  const handOver = screen.host && away && !bot;
  return h(
    ".plate",
    {
      "data-seat": seat,
      "data-turn": seat === board.turn,
      "data-won": seat === board.trick_winner,
      "data-standing": !board.bidding && standing,
    },
    h(
      ".tags",
      {},
      seat === board.dealer && h("span.dealer", {}, "Dealer"),
      bot
        ? h("span", { class: seat === board.turn && "working" }, "Bot")
        : away && h("span.away", {}, "Away"),
    ),
    nameOf(screen, seat),
    h(".tally", {}, tally),
    handOver && button("Let a bot play", () => send({ type: "hand_over", seat })),
  );
}

/**
 * The card that a seat has played to the trick, or the place for it.
 * @param {Board} board
 * @param {number} seat
 */
export function played(board, seat) {
  const card = board.trick.find(([player]) => player === seat)?.[1];
  if (!card) return h("span.slot", {});
  const won = board.trick_winner === seat;
  return cardFace(card, {
    "data-won": won,
    "data-lost": board.trick_winner !== null && !won,
    "data-led": board.trick[0]?.[0] === seat,
  });
}

/**
 * Everyone clockwise round the felt, with this screen's own seat in the middle of the near side.
 * @param {Page} page
 * @param {Board} board
 * @param {Node} middle
 */
export function ring(page, board, middle) {
  const count = page.screen.seats.length;
  const ends = count > 2 ? 1 : 0;
  const near = Math.ceil(count / 2) - ends;
  const first = (page.screen.seat ?? 0) - Math.floor(near / 2) + count;
  const places = page.screen.seats.map((_, index) => {
    const seat = (first + index) % count;
    return h(".place", {}, plate(page, board, seat), played(board, seat));
  });
  return h(
    ".felt",
    { "data-crowd": count > 12 ? "large" : count > 8 ? "medium" : "small" },
    h(".side.near", {}, places.splice(0, near)),
    h(".side.left", {}, places.splice(0, ends)),
    h(".side.far", {}, places.splice(0, places.length - ends)),
    h(".side.right", {}, places),
    middle,
  );
}
