// The page: enters a room, and redraws from each screen that the server sends.

import { Connection, forget, keep, tickets } from "./connection.js";
import { h, update } from "./dom.js";
import { followArrows, keepingFocus } from "./focus.js";
import { dialogContent } from "./pages/dialogs.js";
import { home } from "./pages/home.js";
import { waiting } from "./pages/joining.js";
import { lobby } from "./pages/lobby.js";
import { play } from "./pages/play.js";
import { result } from "./pages/result.js";
import { adviceText } from "./parts/advice.js";
import { news } from "./parts/news.js";
import { revealTrick, shrinkToFit } from "./sight.js";
import { ignoreSecondTaps, noteAnswer, noteQuestion } from "./taps.js";

/** @import { Choices, Message, Page, Screen } from "./types.js" */
/** @import { Greeting } from "./pages/home.js" */

const TOAST_MS = 6000;
const KEPT_NEWS = 20;
const PAGES = { lobby, waiting, playing: play, over: result };
/** @type {Choices} */
const NO_CHOICES = {
  tab: "game",
  dialog: null,
  allRooms: false,
  rank: null,
  hint: null,
  review: null,
};

const root = /** @type {HTMLElement} */ (document.getElementById("page"));
const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("dialog"));
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
const log = /** @type {HTMLElement} */ (document.getElementById("news"));
const wide = matchMedia("(min-width: 1000px) and (min-height: 560px) and (min-aspect-ratio: 1/1)");

let choices = NO_CHOICES;
/** @type {Connection | null} */
let connection = null;
/** @type {Screen | null} */
let screen = null;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let toastTimer;

function draw() {
  const width = innerWidth / Number.parseFloat(getComputedStyle(root).fontSize);
  /** @type {Page | null} */
  const page = screen && { screen, choices, wide: wide.matches, width, send, choose, goHome };
  const code = new URLSearchParams(location.search).get("room") ?? "";
  const content = page ? PAGES[page.screen.phase](page) : home(code, enter, choices, choose);
  if (screen) content.setAttribute("data-room", screen.code);
  keepingFocus(() => {
    if (!choices.dialog) dialog.close();
    update(root, [content]);
    update(dialog, choices.dialog ? dialogContent(choices.dialog, page, choose) : []);
    if (choices.dialog && !dialog.open) dialog.showModal();
  });
  shrinkToFit();
}

/** @param {object} message */
function send(message) {
  toast.textContent = "";
  noteQuestion();
  connection?.send(message);
}

/** @param {Partial<Choices>} changes */
function choose(changes) {
  choices = { ...choices, ...changes };
  draw();
}

/**
 * @param {string} text
 * @param {boolean} lasting Whether it stays until the next thing is asked of the server.
 */
function say(text, lasting = false) {
  toast.textContent = text;
  clearTimeout(toastTimer);
  if (!lasting) toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

/** @param {string[]} lines For screen readers. */
function announce(lines) {
  if (lines.length) log.append(h("p", {}, lines.join(" ")));
  if (log.childElementCount > KEPT_NEWS) log.firstElementChild?.remove();
}

/** Nothing that was chosen or asked in one room is carried into another. */
function disconnect() {
  connection?.close();
  connection = screen = null;
  choices = NO_CHOICES;
}

/** @param {Greeting} greeting */
function enter(greeting) {
  if (connection) return;
  let token = greeting.token ?? "";
  /** @param {Message} message */
  const receive = (message) => {
    const step = screen?.board?.step;
    if (message.type === "welcome") token = message.token;
    else noteAnswer();
    if (message.type === "screen") show(message, token);
    else if (message.type === "refused") turnAway(message, token);
    else take(message);
    draw();
    if (message.type === "screen" && message.board?.step !== step) revealTrick();
  };
  toast.textContent = "";
  noteQuestion();
  connection = new Connection(greeting, receive, (online) => {
    offline.hidden = online;
  });
}

/** @param {Message} message */
function take(message) {
  if (message.type === "review") choices = { ...choices, review: message };
  else if (message.type === "hint") {
    if (message.position !== screen?.board?.position) return;
    choices = { ...choices, hint: message };
    announce([adviceText(message.advice)]);
  } else {
    // After an error or a new connection, no answer is on its way.
    const { hint, review, dialog } = choices;
    const awaited = dialog === "review" && !review;
    choices = { ...choices, hint: hint?.advice ? hint : null, dialog: awaited ? null : dialog };
    if (message.type === "error") say(message.message);
  }
}

/**
 * @param {Screen} next
 * @param {string} token
 */
function show(next, token) {
  if (!screen) {
    const search = `?${next.name === null ? "host" : "room"}=${next.code}`;
    if (location.search !== search) history.pushState(null, "", search);
  }
  if (next.phase !== screen?.phase) {
    keep({ code: next.code, token, name: next.name, playing: next.phase === "playing" });
    // A review stays open, so that the next deal doesn't cut a reader short.
    if (choices.dialog !== "review") choices = { ...choices, dialog: null };
    scrollTo(0, 0);
  }
  announce(news(screen, next));
  screen = next;
}

/**
 * @param {{message: string, gone: boolean}} refusal
 * @param {string} token
 */
function turnAway({ message, gone }, token) {
  say(message, true);
  forget(token);
  disconnect();
  if (gone) history.replaceState(null, "", "./");
}

function goHome() {
  history.pushState(null, "", "./");
  follow();
}

/** Go where the address says, as the player or the host if this browser holds that ticket. */
function follow() {
  disconnect();
  const query = new URLSearchParams(location.search);
  const ticket = tickets().find(
    ({ code, name }) => code === query.get(name === null ? "host" : "room")?.toUpperCase(),
  );
  if (ticket) enter({ type: "resume", code: ticket.code, token: ticket.token });
  else draw();
}

ignoreSecondTaps();
followArrows();
dialog.addEventListener("close", () => choices.dialog && !dialog.open && choose({ dialog: null }));
addEventListener("resize", () => {
  if (screen) draw();
  revealTrick();
});
addEventListener("popstate", follow);
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && screen) connection?.refresh();
});
follow();
