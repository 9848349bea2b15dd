// Before the deal: the invitation, who has come, and the host's options.

import { note, toggle } from "./controls.js";
import { button, h } from "./dom.js";
import { deckOptions, gameOptions } from "./options.js";
import { capital, nameOf, scheduleText, scoringText } from "./words.js";

/** @import { Page, Screen } from "./types.js" */

/** @param {Page} page */
export function lobby(page) {
  const { screen, choose } = page;
  const help = button("How to play", () => choose({ dialog: "help" }), { class: "quiet" });
  return h(
    "main.lobby",
    { "data-key": "lobby", "data-host": screen.host },
    h("header.bar", {}, h("a.brand", { href: "./" }, "Kachuful"), help),
    h(".column", {}, screen.host ? invitation(screen) : welcome(page), guests(page)),
    screen.host && settings(page),
  );
}

/** @param {Screen} screen */
function invitation({ solo, code, address, lan }) {
  if (solo) return null;
  return h(
    "section.panel.invitation",
    {},
    h("img", { src: `qr/${code}`, alt: `QR code for joining room ${code}` }),
    h(
      "div",
      {},
      h("p", {}, "Scan, or open"),
      h("strong", {}, address.replace("http://", "")),
      h("p", {}, "and join with the code"),
      h("b.code", {}, code),
    ),
    !lan && note("Only this computer can join. For phones, run kachuful table --lan."),
  );
}

/** @param {Page} page */
function welcome({ screen, send }) {
  return h(
    "section.panel",
    {},
    h("h2", {}, `You're in room ${screen.code}`),
    h("p", {}, "Waiting for the host to deal."),
    note(scheduleText(screen)),
    note(scoringText(screen)),
    button("Leave", () => send({ type: "leave" })),
  );
}

/** @param {Page} page */
function guests({ screen, send }) {
  const rows = screen.seats.map(({ name, person, away }, seat) =>
    h(
      "li",
      { "data-person": person, "data-away": away },
      person ? nameOf(screen, seat) : h("span.name", {}, `${capital(screen.level)} bot`),
      screen.host &&
        person &&
        !screen.solo &&
        button("×", () => send({ type: "remove", name }), {
          class: "quiet",
          "aria-label": `Remove ${name}`,
        }),
    ),
  );
  return h("section.panel", {}, h("h2", {}, "At the table"), h("ol.guests", {}, rows));
}

/** @param {Page} page */
function settings(page) {
  const { screen, choices, choose, send } = page;
  const ready = screen.seats.some((seat) => seat.person);
  return h(
    "section.panel.settings",
    {},
    h(
      ".tabs",
      {},
      toggle("Game", choices.tab === "game", () => choose({ tab: "game" })),
      toggle("Deck", choices.tab === "deck", () => choose({ tab: "deck" })),
      !ready && h("span.note", {}, "Waiting for someone to join"),
      button("Start", () => send({ type: "start" }), { class: "primary", disabled: !ready }),
    ),
    h(
      "div",
      { "data-key": choices.tab },
      (choices.tab === "game" ? gameOptions : deckOptions)(page),
    ),
  );
}
