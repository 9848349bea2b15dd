// Turns the form into a view, and shows the bot's move.

import { loadBot } from "kachuful-bot";
import { explain } from "./explain.js";

/** @import { Rules, View } from "kachuful-bot" */

const form = document.forms[0];
const hint = /** @type {HTMLElement} */ (document.getElementById("hint"));
const chances = /** @type {HTMLElement} */ (document.getElementById("chances"));
const loading = loadBot("../../../checkpoints/champion.onnx");

/** @returns {View} */
function readView() {
  const data = new FormData(form);
  /** @param {string} name */
  const words = (name) => String(data.get(name)).match(/[^\s,]+/g) ?? [];
  const [hand, plays, players] = [words("hand"), words("plays"), Number(data.get("players"))];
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

async function showHint() {
  try {
    const move = await (await loading).move(readView());
    hint.className = "";
    hint.textContent = move.card ? `Play ${move.card}` : `Bid ${move.bid}`;
    chances.replaceChildren(...Object.entries(move.probabilities).map(bar));
  } catch (error) {
    hint.className = "error";
    hint.textContent = explain(error);
    chances.replaceChildren();
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  showHint();
});
await loading;
showHint();
