// What opens over the page: how to play, the whole score sheet, the menu and a review.

import { button, h } from "../dom.js";
import { rulesPanel, trumpsText } from "../parts/rules.js";
import { wholeSheet } from "../parts/sheet.js";
import {
  firstLeadText,
  followText,
  hookText,
  nameOf,
  scheduleText,
  scoringText,
} from "../parts/words.js";
import { invitation, nextMatchGuests, remover, requests } from "./joining.js";
import { reviewButton, reviewContent } from "./review.js";

/** @import { Page, Screen } from "../types.js" */

const TITLES = {
  help: "How to play",
  sheet: "Score sheet",
  menu: "This table",
  end: "End the match?",
  leave: "Leave the table?",
  review: "Review",
};

/**
 * @param {keyof typeof TITLES} name
 * @param {Page | null} page Null outside a room.
 * @param {Page["choose"]} choose
 */
export function dialogContent(name, page, choose) {
  const close = button("Close", () => choose({ dialog: null }));
  const header = h(".bar", {}, h("h2", { id: "dialog-title" }, TITLES[name]), close);
  const content = name === "help" || !page ? howToPlay(page?.screen) : roomDialog(name, page);
  // Nothing behind a dialog can be pressed, so latecomers ask in it.
  const asking = page ? [requests(page)] : [];
  return [header, ...asking, h(".content", { "data-key": name, tabindex: 0 }, content)];
}

/**
 * @param {keyof typeof TITLES} name
 * @param {Page} page
 */
function roomDialog(name, page) {
  const { screen, choices, send } = page;
  /** @type {(warning: string, label: string) => Element} */
  const confirmation = (warning, label) =>
    h(
      ".menu",
      {},
      h("p", {}, warning),
      button(label, () => send({ type: name }), { class: "primary" }),
    );
  if (name === "end")
    return confirmation("Play stops here, and the scores so far stand.", "End it");
  if (name === "leave") return confirmation("A bot will play the rest of your match.", "Leave now");
  if (name === "review") return reviewContent(choices.review);
  return name === "sheet" && screen.board ? wholeSheet(page, screen.board) : menu(page);
}

/** @param {Screen | undefined} screen */
function howToPlay(screen) {
  const ranks = screen ? ` Low to high: ${screen.deck.ranks.join(" ")}.` : " Aces are high.";
  const twins = screen && screen.rules.decks > 1 ? " Of identical cards, the first wins." : "";
  const scoring = screen
    ? `${scoringText(screen)} ${scheduleText(screen)}`
    : "Take exactly your bid to score. One trick too many is as bad as one too few.";
  const steps = [
    [
      "Trumps.",
      "In a hand, one suit is trumps: any card of it beats every card of the other suits. " +
        (screen ? trumpsText(screen) : "The top of the screen says which."),
    ],
    ["Bid.", `Say how many tricks you will take.${hookText(screen?.rules)}`],
    [
      "Play.",
      `A trick is one card from everyone. ${firstLeadText(screen?.rules)} ${followText(screen?.rules)}`,
    ],
    [
      "Take tricks.",
      `The highest trump wins, or else the highest card of the suit led.${ranks}${twins} ` +
        "The winner leads next.",
    ],
    ["Score.", `${scoring} The highest total wins.`],
  ];
  return h(
    "ol.steps",
    {},
    steps.map(([title, text]) => h("li", {}, h("strong", {}, title), ` ${text}`)),
  );
}

/** @param {Page} page */
function menu(page) {
  const { screen, choose, goHome } = page;
  const people = screen.seats.map(({ person, away, bot }, seat) => {
    const state = bot ? "a bot plays" : away && "away";
    const row = [nameOf(screen, seat), h("span.note", {}, state)];
    return person && h("li", { "data-person": true }, row, bot && remover(page, person));
  });
  return h(
    ".menu",
    {},
    h(
      "nav",
      {},
      button("How to play", () => choose({ dialog: "help" })),
      reviewButton(page, "Review the last match"),
      screen.host
        ? [button("End the match", () => choose({ dialog: "end" })), button("Home", goHome)]
        : button("Leave", () => choose({ dialog: "leave" })),
    ),
    !screen.solo && [invitation(screen), h("ol.guests", {}, people), nextMatchGuests(page)],
    rulesPanel(screen),
  );
}
