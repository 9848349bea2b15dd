// Turns the form into a view, and shows the bot's move.

import { loadBot } from "kachuful-bot";
import { explain } from "./explain.js";

/** @import { Rules, View } from "kachuful-bot" */

const form = document.forms[0];
const hint = /** @type {HTMLElement} */ (document.getElementById("hint"));
const chances = /** @type {HTMLElement} */ (document.getElementById("chances"));
const loading = loadBot("../../../checkpoints/champion.onnx");
/** A hint is good only for the form as it was when it was asked for. */
let edits = 0;

/** @returns {View} */
function readView() {
  const data = new FormData(form);
  /** @param {string} name */
  const words = (name) => String(data.get(name)).match(/[^\s,]+/g) ?? [];
  const players = Number(data.get("players"));
  const hand = words("hand");
  const plays = words("plays");
  const bids = words("bids").map(Number);
  const scoring = /** @type {Rules["scoring"]} */ (data.get("scoring"));
  return {
    rules: { players, scoring, hook: data.has("hook") },
    // With the last seat dealing, the seats are in the order of bidding.
    seat: Number(data.get("place")) - 1,
    dealer: players - 1,
    hand_size: hand.length + Math.floor(plays.length / players),
    trump: /** @type {View["trump"]} */ (data.get("trump") || null),
    hand,
    bids: [...bids, ...Array(Math.max(0, players - bids.length)).fill(null)],
    plays,
  };
}

/** @param {[string, number]} entry A move and its probability. */
function bar([move, chance]) {
  const row = document.createElement("label");
  const meter = Object.assign(document.createElement("meter"), { value: chance });
  const percent = document.createElement("span");
  percent.textContent = `${Math.round(100 * chance)}%`;
  row.append(move, meter, percent);
  return row;
}

/**
 * @param {string} text
 * @param {Record<string, number>} [probabilities]
 */
function show(text, probabilities) {
  hint.textContent = text;
  hint.className = probabilities ? "" : "error";
  chances.replaceChildren(...Object.entries(probabilities ?? {}).map(bar));
}

async function showHint() {
  const editsWhenAsked = edits;
  try {
    const move = await (await loading).move(readView());
    if (edits !== editsWhenAsked) return;
    show(move.card ? `Play ${move.card}` : `Bid ${move.bid}`, move.probabilities);
  } catch (error) {
    if (edits === editsWhenAsked) show(explain(error));
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await showHint();
  // The whole answer if it fits, and its heading in any case.
  chances.scrollIntoView({ block: "nearest" });
  hint.scrollIntoView({ block: "nearest" });
});
await loading;
form.addEventListener("input", () => {
  edits += 1;
  show("");
});
showHint();
