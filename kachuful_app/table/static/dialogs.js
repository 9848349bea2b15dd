// What opens over the page: how to play, the whole score sheet, and the host's menu.

import { note } from "./controls.js";
import { button, h } from "./dom.js";
import { legend, scoreSheet } from "./sheet.js";
import { hookText, nameOf, scheduleText, scoringText } from "./words.js";

/** @import { Page, Screen } from "./types.js" */

const TITLES = { help: "How to play", sheet: "Score sheet", seats: "This table" };

/**
 * @param {keyof typeof TITLES} name
 * @param {Page | null} page Null outside a room.
 * @param {Page["choose"]} choose
 */
export function dialogContent(name, page, choose) {
  const close = button("Close", () => choose({ dialog: null }));
  const header = h("header.bar", {}, h("h2", { id: "dialog-title" }, TITLES[name]), close);
  const board = page?.screen.board;
  if (name === "sheet" && board) return [header, scoreSheet(page.screen, board), legend()];
  if (name === "seats" && page) return [header, menu(page)];
  return [header, howToPlay(page?.screen)];
}

/** @param {Screen | undefined} screen */
function howToPlay(screen) {
  const ranks = screen ? ` Low to high: ${screen.deck.ranks.join(" ")}.` : " Aces are high.";
  const twins = screen && screen.rules.decks > 1 ? " Of identical cards, the first wins." : "";
  const scoring = screen
    ? `${scoringText(screen)} ${scheduleText(screen)}`
    : "Take exactly your bid to score. One trick too many is as bad as one too few.";
  const steps = [
    ["Bid.", `Say how many tricks you will take.${hookText(screen?.rules)}`],
    [
      "Play.",
      "Everyone plays one card. Follow the suit that was led; if you can't, play anything.",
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
function menu({ screen, send }) {
  const people = screen.seats.map(({ person, away, bot }, seat) => {
    const state = bot ? "a bot is playing" : away ? "away" : "here";
    return person && h("li", {}, nameOf(screen, seat), h("span.note", {}, state));
  });
  const end = () => confirm("End this match for everyone?") && send({ type: "lobby" });
  return h(
    ".menu",
    {},
    !screen.solo && [
      note(`A player who drops out gets their seat back at ${screen.address}/?room=${screen.code}`),
      h("ol.guests", {}, people),
    ],
    button("End the match", end),
  );
}
