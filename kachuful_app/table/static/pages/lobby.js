// Before the deal: the invitation, who has come, and the host's options.

import { button, h } from "../dom.js";
import { toggle } from "../parts/controls.js";
import { rulesPanel, rulesReminder } from "../parts/rules.js";
import { levelText, nameOf } from "../parts/words.js";
import { invitation, masthead, reclaimer, remover } from "./joining.js";
import { deckOptions, gameOptions, trickOptions } from "./options.js";
import { reviewButton } from "./review.js";

/** @import { Page } from "../types.js" */

const TABS = { game: gameOptions, deck: deckOptions, tricks: trickOptions };

/** @param {Page} page */
export function lobby(page) {
  const { screen } = page;
  const column = screen.host
    ? [invitation(screen), rulesReminder(screen), guests(page)]
    : [welcome(page), rulesPanel(screen), guests(page)];
  return h(
    "main.lobby",
    { "data-key": "lobby", "data-host": screen.host, "data-solo": screen.solo, tabindex: -1 },
    masthead(page),
    h(".column", {}, column, reviewButton(page, "Review the last match")),
    screen.host && settings(page),
  );
}

/** @param {Page} page */
function welcome(page) {
  const { screen, send } = page;
  return h(
    "section.panel",
    {},
    h(
      ".bar",
      {},
      h("h2", {}, `You're in room ${screen.code}`),
      button("Leave", () => send({ type: "leave" })),
    ),
    h("p", {}, "Waiting for the host to deal."),
    reclaimer(page),
  );
}

/** @param {Page} page */
function guests(page) {
  const { screen } = page;
  const rows = screen.seats.map(({ person, away }, seat) =>
    h(
      "li",
      { "data-person": person !== null, "data-away": away },
      person ? nameOf(screen, seat) : `${levelText(screen.level)} bot`,
      person && remover(page, person),
    ),
  );
  return h("section.panel", {}, h("h2", {}, "At the table"), h("ol.guests", {}, rows));
}

/** @param {Page} page */
function settings(page) {
  const { screen, choices, choose, send } = page;
  const ready = screen.seats.some((seat) => seat.person);
  const start = () => {
    // Safari leaves a box focused when a button is tapped, and so would not have sent its text.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    send({ type: "start" });
  };
  return h(
    "section.panel.settings",
    {},
    h("h2.unseen", {}, "Options"),
    h(
      ".tabs",
      {},
      toggle("Game", choices.tab === "game", () => choose({ tab: "game" })),
      toggle("Deck", choices.tab === "deck", () => choose({ tab: "deck" })),
      toggle("Tricks", choices.tab === "tricks", () => choose({ tab: "tricks" })),
      h("span.note", {}, !ready && "Waiting for someone to join"),
      button("Start", start, { class: "primary", disabled: !ready }),
    ),
    h("div", { "data-key": choices.tab }, TABS[choices.tab](page)),
  );
}
