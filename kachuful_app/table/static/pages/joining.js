// Getting into a room: the invitation, a latecomer's page, and the host's answer to one.

import { button, h } from "../dom.js";
import { note } from "../parts/controls.js";
import { rulesPanel } from "../parts/rules.js";
import { counted, handText, named, nameOf } from "../parts/words.js";

/** @import { Board, Latecomer, Page, Screen } from "../types.js" */

/** @param {Screen} screen */
export function invitation({ solo, code, address, lan }) {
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
export function masthead({ choose, goHome }) {
  /** @param {Event} event */
  const onclick = (event) => {
    event.preventDefault();
    goHome();
  };
  return h(
    "header.bar",
    {},
    h("h1", {}, h("a.brand", { href: "./", onclick }, "Kachuful")),
    button("How to play", () => choose({ dialog: "help" }), { class: "quiet" }),
  );
}

/**
 * The page of someone who has come during a match, or after it.
 * @param {Page} page
 */
export function waiting(page) {
  const { screen, send } = page;
  const board = /** @type {Board} */ (screen.board);
  const me = /** @type {Latecomer} */ (screen.latecomers.find(({ name }) => name === screen.name));
  /**
   * @param {import("../dom.js").Child} label
   * @param {Latecomer["wish"]} wish
   */
  const offer = (label, wish) =>
    button(label, () => send({ type: "ask", wish }), { "aria-pressed": String(me.wish === wish) });
  const seats = screen.vacancies.map((seat) => {
    const points = h("small", {}, counted(board.scores[seat] ?? 0, "point"));
    return offer([h("span", {}, "Take over from ", nameOf(screen, seat)), points], seat);
  });
  let state = "You can join, if the host agrees.";
  if (me.wish !== null) state = "Waiting for the host to let you in…";
  else if (me.admitted) state = "You have a seat in the next match.";
  return h(
    "main.lobby",
    { "data-key": "waiting", tabindex: -1 },
    masthead(page),
    h(
      "section.panel",
      {},
      h("h2", {}, `Room ${screen.code}`),
      note(board.over ? "A match has just ended." : `${handText(screen, board)} is being played.`),
      h("p", { role: "status" }, state),
      h(".offers", {}, seats, !me.admitted && offer("Wait for the next match", "next")),
      button("Leave", () => send({ type: "leave" }), { class: "quiet" }),
    ),
    rulesPanel(screen),
  );
}

/**
 * What latecomers are asking, on the host's screen.
 * @param {Page} page
 */
export function requests({ screen, send }) {
  const asking = screen.host ? screen.latecomers.filter(({ wish }) => wish !== null) : [];
  const rows = asking.map(({ name, wish }) => {
    const what =
      typeof wish === "number"
        ? [" asks to take over from ", nameOf(screen, wish), "."]
        : " asks to join the next match.";
    /** @param {boolean} granted */
    const answer = (granted) => () => send({ type: "answer", name, wish, granted });
    return h(
      ".request",
      { "data-key": `${wish} ${name}` },
      h("p", {}, named(name), what),
      button("Let in", answer(true), { class: "primary" }),
      button("Not now", answer(false)),
    );
  });
  return h(".requests", { "aria-live": "polite" }, rows);
}

/**
 * The host's way to send someone away.
 * @param {Page} page
 * @param {string} name
 */
export function remover({ screen, send }, name) {
  return (
    screen.host &&
    !screen.solo &&
    button("×", () => send({ type: "remove", name }), {
      class: "quiet",
      "aria-label": `Remove ${name}`,
    })
  );
}

/**
 * Those who have been let in for the next match.
 * @param {Page} page
 */
export function nextMatchGuests(page) {
  const rows = page.screen.latecomers
    .filter(({ admitted }) => admitted)
    .map(({ name }) => h("li", { "data-person": true }, named(name), remover(page, name)));
  return (
    rows.length > 0 && h(".next", {}, note("Joining the next match"), h("ul.guests", {}, rows))
  );
}

/**
 * Only this tap takes a seat back: a phone that wakes in a pocket must not.
 * @param {Page} page
 */
export function reclaimer({ screen, send }) {
  const replaced = screen.seat !== null && screen.seats[screen.seat]?.bot;
  return (
    replaced && button("Take my seat back", () => send({ type: "reclaim" }), { class: "primary" })
  );
}
