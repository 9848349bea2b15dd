// The page: enters a room, and redraws from each screen that the server sends.

import { Connection, forget, keep, tickets } from "./connection.js";
import { dialogContent } from "./dialogs.js";
import { update } from "./dom.js";
import { home } from "./home.js";
import { lobby } from "./lobby.js";
import { play } from "./play.js";
import { result } from "./sheet.js";

/** @import { Choices, Message, Page, Screen } from "./types.js" */
/** @import { Greeting } from "./home.js" */

const TOAST_MS = 6000;
const PAGES = { lobby, playing: play, over: result };

const root = /** @type {HTMLElement} */ (document.getElementById("page"));
const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("dialog"));
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
const wide = matchMedia("(min-width: 860px) and (min-aspect-ratio: 1/1)");

/** @type {Choices} */
const choices = { tab: "game", dialog: null, rank: null, hint: null };
/** @type {Connection | null} */
let connection = null;
/** @type {Screen | null} */
let screen = null;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let toastTimer;

function draw() {
  /** @type {Page | null} */
  const page = screen && { screen, choices, wide: wide.matches, send, choose };
  const code = new URLSearchParams(location.search).get("room") ?? "";
  const content = page ? PAGES[page.screen.phase](page) : home(code, enter, choose);
  update(root, [content]);
  update(dialog, choices.dialog ? dialogContent(choices.dialog, page, choose) : []);
  if (!choices.dialog) dialog.close();
  else if (!dialog.open) dialog.showModal();
}

/** @param {object} message */
function send(message) {
  toast.textContent = "";
  connection?.send(message);
}

/** @param {Partial<Choices>} changes */
function choose(changes) {
  Object.assign(choices, changes);
  draw();
}

/** @param {string} text */
function say(text) {
  toast.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

function disconnect() {
  connection?.close();
  connection = screen = null;
}

/** @param {Greeting} greeting */
function enter(greeting) {
  if (connection) return; // A double tap must not open two rooms or take two seats.
  let token = greeting.token ?? "";
  /** @param {Message} message */
  const receive = (message) => {
    if (message.type === "welcome") token = message.token;
    else if (message.type === "screen") show(message, token);
    else if (message.type === "hint") choices.hint = message;
    else say(message.message);
    if (message.type === "refused") {
      forget(token);
      disconnect();
    }
    draw();
  };
  toast.textContent = "";
  connection = new Connection(greeting, receive, (online) => {
    offline.hidden = online;
  });
}

/**
 * @param {Screen} next
 * @param {string} token
 */
function show(next, token) {
  if (!screen) {
    const name = next.seat === null ? null : (next.seats[next.seat]?.name ?? "");
    const search = `?${name === null ? "host" : "room"}=${next.code}`;
    keep({ code: next.code, token, name });
    if (location.search !== search) history.pushState(null, "", search);
  }
  if (next.phase !== screen?.phase) {
    choices.dialog = null;
    scrollTo(0, 0);
  }
  screen = next;
}

/** Go where the address says, taking back the seat or the host's role if this browser holds it. */
function follow() {
  disconnect();
  const query = new URLSearchParams(location.search);
  const ticket = tickets().find(
    ({ code, name }) => code === query.get(name === null ? "host" : "room")?.toUpperCase(),
  );
  if (ticket) enter({ type: "resume", code: ticket.code, token: ticket.token });
  else draw();
}

dialog.addEventListener("close", () => choices.dialog && choose({ dialog: null }));
wide.addEventListener("change", draw);
addEventListener("popstate", follow);
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && screen) connection?.refresh();
});
follow();
