// After a match: the mistakes that cost most, how the chances went, and the record.

import { button, h } from "../dom.js";
import { adviceText, FIGURES_KEY, moveFace, moveText, pointsText } from "../parts/advice.js";
import { cardFace, suitBadge } from "../parts/cards.js";
import { chart } from "../parts/chart.js";
import { note } from "../parts/controls.js";
import { counted, named, percent, trumpText } from "../parts/words.js";

/** @import { Lesson, Page, Review } from "../types.js" */

/**
 * @param {Page} page
 * @param {string} label
 */
export function reviewButton({ screen, send, choose }, label) {
  const open = () => {
    choose({ dialog: "review", review: null });
    send({ type: "review" });
  };
  return screen.reviewable && button(label, open, { class: screen.host ? null : "primary" });
}

/** @param {Review | null} review Null until it arrives. */
export function reviewContent(review) {
  if (!review) return h("p.working", { role: "status" }, "Master is going over the match");
  return h(
    ".review",
    {},
    plot(review),
    review.seat !== null && lessons(review),
    button("Download the record", () => download(review)),
  );
}

/** @param {Review} review */
function plot({ chances, totals, decided, names, seat }) {
  if (chances.length > 1) {
    const steps = chances.map((_, hand) => String(hand + 1));
    if (decided) steps[steps.length - 1] = "End";
    const title = "Chance of winning, hand by hand";
    return chart(
      { title, rows: chances, steps, levels: [0, 0.5, 1], format: percent },
      names,
      seat,
    );
  }
  if (!totals.length) return null;
  const rows = [names.map(() => 0), ...totals];
  const [low, high] = [Math.min(...rows.flat()), Math.max(1, ...rows.flat())];
  const steps = rows.map((_, hand) => (hand ? String(hand) : "Start"));
  const levels = [low, Math.round((low + high) / 2), high];
  return chart({ title: "Totals, hand by hand", rows, steps, levels, format: String }, names, seat);
}

/** @param {Review} review */
function lessons({ lessons, mistakes, choices, names }) {
  const found = mistakes ? counted(mistakes, "clear mistake") : "no clear mistake";
  return h(
    "section.lessons",
    {},
    h("h3", {}, mistakes ? "The moves that cost you most" : "No move clearly cost you"),
    note(`Master found ${found} in your ${counted(choices, "choice")}.`),
    lessons.map((each) => lesson(each, names)),
  );
}

/**
 * @param {Lesson} lesson
 * @param {string[]} names
 */
function lesson(
  { number, size, trump, seat, bids, taken, scores, trick, cards, made, cost, advice },
  names,
) {
  const bidding = typeof made === "number";
  const when = bidding ? "bidding" : `trick ${size - cards.length + 1} of ${size}`;
  const seats = names.map((name, each) => {
    const bid = bids[each];
    const tally = bid === null ? "to bid" : bidding ? `bid ${bid}` : `${taken[each]} of ${bid}`;
    const card = trick.find(([player]) => player === each)?.[1];
    return h(
      "li",
      { "data-own": each === seat },
      each === seat ? h("span.name", {}, "You") : named(name),
      h("b", {}, tally),
      h("small", {}, `total ${scores[each]}`),
      card && cardFace(card, { "data-led": trick[0]?.[0] === each }),
    );
  });
  /** @param {number | string} move */
  const face = (move) => moveFace(move, advice, { "data-made": move === made });
  const options = Object.keys(advice.values).map(Number);
  const yours = moveText(made).replace("play", "played");
  return h(
    "article.lesson",
    {},
    h(
      "header",
      {},
      suitBadge(trump),
      h("div", {}, h("h4", {}, `Hand ${number + 1}, ${when}`), note(trumpText(trump))),
      cost > 0 && h("b.cost", {}, `−${pointsText(cost)} points`),
    ),
    h("ul.position", {}, seats),
    h(".cards", {}, cards.map(face)),
    bidding && h(".bids", {}, options.map(face)),
    h("p.key", {}, FIGURES_KEY),
    h("p", {}, `You ${yours}. `, h("strong", {}, adviceText(advice))),
  );
}

/** @param {Review} review */
function download({ record, file }) {
  const href = URL.createObjectURL(new Blob([record], { type: "application/jsonl" }));
  /** @type {HTMLElement} */ (h("a", { href, download: file })).click();
}
