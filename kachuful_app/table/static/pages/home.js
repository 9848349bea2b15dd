// The first page: host a table, join one, or play alone.

import { tickets } from "../connection.js";
import { button, h } from "../dom.js";
import { cardFace } from "../parts/cards.js";

/** @import { Choices, Page } from "../types.js" */

/** @typedef {{type: string, code?: string, name?: string, token?: string}} Greeting */

const ROOMS_SHOWN = 3;

/**
 * @param {string} code From a scanned link, or empty.
 * @param {(greeting: Greeting) => void} enter
 * @param {Choices} choices
 * @param {Page["choose"]} choose
 */
export function home(code, enter, choices, choose) {
  const join = joinForm(code, enter);
  const start = h(
    ".starts",
    {},
    h(
      "section.panel",
      {},
      h("h2", {}, "Play now"),
      h("p", {}, "You against bots, on this screen."),
      button("Play alone", () => enter({ type: "solo" }), { class: !code && "primary" }),
    ),
    h(
      "section.panel",
      {},
      h("h2", {}, "With friends"),
      h("p", {}, "Show the table on a TV or laptop."),
      button("Host", () => enter({ type: "host" })),
    ),
  );
  return h(
    "main.home",
    { "data-key": `home ${code}`, tabindex: -1 },
    h(
      "header",
      {},
      h(
        ".fan",
        { "aria-hidden": "true" },
        ["AS", "KD", "QC", "JH"].map((card) => cardFace(card)),
      ),
      h("h1", {}, "Kachuful"),
      h("p", {}, "Bid exactly the tricks you will take."),
    ),
    rooms(enter, choices, choose),
    h(".doors", {}, code ? [join, start] : [start, join]),
    button("How to play", () => choose({ dialog: "help" }), { class: "quiet" }),
  );
}

/**
 * The rooms that this browser can go back to, with unfinished matches first.
 * @param {(greeting: Greeting) => void} enter
 * @param {Choices} choices
 * @param {Page["choose"]} choose
 */
function rooms(enter, { allRooms }, choose) {
  const held = [...new Map(tickets().map((ticket) => [ticket.token, ticket])).values()];
  held.sort((a, b) => Number(b.playing ?? false) - Number(a.playing ?? false));
  const shown = allRooms ? held : held.slice(0, ROOMS_SHOWN);
  const more = held.length - shown.length;
  return h(
    "nav.tickets",
    { "aria-label": "Your rooms" },
    shown.map(({ code, token, name, playing }) => {
      const who = h("small", {}, playing ? " in play, as " : " as ", h("bdi", {}, name ?? "host"));
      return button([`Back to ${code}`, who], () => enter({ type: "resume", code, token }));
    }),
    more > 0 && button(`${more} more`, () => choose({ allRooms: true }), { class: "quiet" }),
  );
}

/**
 * @param {string} scanned
 * @param {(greeting: Greeting) => void} enter
 */
function joinForm(scanned, enter) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const form = new FormData(/** @type {HTMLFormElement} */ (event.target));
    const code = String(form.get("code")).trim().toUpperCase();
    const name = String(form.get("name")).trim();
    const held = tickets().find((ticket) => ticket.code === code && ticket.name === name);
    enter(held ? { type: "resume", code, token: held.token } : { type: "join", code, name });
  };
  const codeInput = h("input.code-input", {
    name: "code",
    value: scanned || null,
    required: true,
    maxlength: 8,
    autocomplete: "off",
    autocapitalize: "characters",
    spellcheck: "false",
  });
  const nameInput = h("input", { name: "name", required: true, maxlength: 60, dir: "auto" });
  return h(
    "form.panel",
    { onsubmit },
    h("h2", {}, "Join a table"),
    h(".pair", {}, h("label", {}, "Room code", codeInput), h("label", {}, "Your name", nameInput)),
    h("button", { type: "submit", class: Boolean(scanned) && "primary" }, "Join"),
  );
}
