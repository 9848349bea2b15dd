// The first page: host a table, join one, or play alone.

import { cardFace } from "./cards.js";
import { tickets } from "./connection.js";
import { button, h } from "./dom.js";

/** @import { Page } from "./types.js" */

/** @typedef {{type: string, code?: string, name?: string, token?: string}} Greeting */

/**
 * @param {string} code From a scanned link, or empty.
 * @param {(greeting: Greeting) => void} enter
 * @param {Page["choose"]} choose
 */
export function home(code, enter, choose) {
  const held = [...new Map(tickets().map((ticket) => [ticket.token, ticket])).values()];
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
    h(
      "nav.tickets",
      { "aria-label": "Your rooms" },
      held.slice(0, 3).map(({ code, token, name }) => {
        const who = h("small", {}, " as ", h("bdi", {}, name ?? "host"));
        return button([`Back to ${code}`, who], () => enter({ type: "resume", code, token }));
      }),
    ),
    h(
      ".doors",
      {},
      joinForm(code, enter),
      h(
        "section.panel",
        {},
        h("h2", {}, "Start a table"),
        h("p", {}, "Host on a TV or laptop that everyone can see. Bots fill the empty seats."),
        h(
          ".pair",
          {},
          button("Host", () => enter({ type: "host" }), { class: !code && "primary" }),
          button("Play alone", () => enter({ type: "solo" })),
        ),
      ),
    ),
    button("How to play", () => choose({ dialog: "help" }), { class: "quiet" }),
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
    h("h2", {}, "Take a seat"),
    h(".pair", {}, h("label", {}, "Room code", codeInput), h("label", {}, "Your name", nameInput)),
    h("button.primary", { type: "submit" }, "Join"),
  );
}
