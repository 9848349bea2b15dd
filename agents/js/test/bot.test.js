// The package under Node.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { INPUTS } from "../src/arrays.js";
import { BotError, loadBot, ViewError } from "../src/index.js";
import { untrained } from "../src/metadata.js";
import { readPosition } from "../src/position.js";
import { readProperties } from "../src/properties.js";
import { assertClose, assertSameMove, ROOT, SAMPLE, VECTORS } from "./contract.js";

const bot = await loadBot(SAMPLE, { onWarning() {} });

/** @param {string} name */
function viewOf(name) {
  const found = VECTORS.cases.find((each) => each.name === name);
  assert.ok(found, name);
  return found.view;
}

/**
 * The sample with every `before` turned into an `after` of the same length.
 * @param {string} before
 * @param {string} after
 */
function edited(before, after) {
  return Buffer.from(SAMPLE.toString("latin1").replaceAll(before, after), "latin1");
}

for (const { name, view, arrays, reply } of VECTORS.cases) {
  test(`a view gives the vectors' arrays and move: ${name}`, async () => {
    const position = readPosition(view);
    const made = Object.entries(INPUTS).map(([input, row]) => [input, [row(position)]]);
    assert.equal(JSON.stringify(Object.fromEntries(made)), JSON.stringify(arrays));
    assertSameMove(await bot.move(view), reply, name);
  });
}

test("under a target score the champion guesses the hands left", async () => {
  const champion = await loadBot(readFileSync(new URL("checkpoints/champion.onnx", ROOT)));
  const hand = { hand_size: 3, hand: ["9S", "KD", "4H"], bids: [null, null, null, null] };
  for (const [leader, hands_left] of [
    [89, 0],
    [88, 1],
    [45, 4],
  ]) {
    /** @type {import("../src/index.js").View} */
    const first = { rules: {}, seat: 1, dealer: 0, trump: "spades", plays: [], ...hand };
    const view = { ...first, scores: [leader, 40, 0, 0] };
    const racing = await champion.move({ ...view, rules: { target_score: 100 } });
    const told = await champion.move({ ...view, hands_left });
    assert.deepEqual(racing.probabilities, told.probabilities);
    assert.notDeepEqual(racing.probabilities, (await champion.move(view)).probabilities);
    assert.equal(racing.values?.win, undefined);
  }
});

test("a file with values gives the vectors' values", async () => {
  const file = readFileSync(new URL(`docs/contract/${VECTORS.values.bot}`, ROOT));
  const explaining = await loadBot(file, { onWarning() {} });
  for (const { name, view, reply } of VECTORS.values.cases) {
    const { values, ...move } = await explaining.move(view);
    const { values: expected, ...expectedMove } = reply;
    assertSameMove(move, expectedMove, name);
    assert.ok(values && expected, name);
    assertClose(values.points, expected.points, name);
    assertClose(values.makes, expected.makes, name);
    assertClose({ win: values.win ?? -1 }, { win: expected.win ?? -1 }, name);
  }
});

for (const { name, view, field } of VECTORS.refused) {
  test(`an impossible view is refused by its field: ${name}`, async () => {
    await assert.rejects(bot.move(view), { name: "ViewError", field });
  });
}

for (const { temperature, seed, moves } of VECTORS.draws) {
  test(`draws are Python's at temperature ${temperature} with seed ${seed}`, async () => {
    const drawing = await loadBot(SAMPLE, { temperature, seed: BigInt(seed), onWarning() {} });
    for (const [index, { name, view }] of VECTORS.cases.entries()) {
      const { bid, card } = await drawing.move(view);
      assert.equal(bid ?? card, moves[index], name);
    }
  });
}

test("at temperature 0.5 the probabilities go as their squares", async () => {
  const { view, reply } = VECTORS.cases[0];
  const drawing = await loadBot(SAMPLE, { temperature: 0.5, seed: 3, onWarning() {} });
  const total = Object.values(reply.probabilities).reduce((sum, each) => sum + each ** 2, 0);
  for (const [move, chance] of Object.entries((await drawing.move(view)).probabilities)) {
    assert.ok(Math.abs(chance - reply.probabilities[move] ** 2 / total) < 1e-3, move);
  }
});

test("a temperature or a seed that Python could not match is refused", async () => {
  for (const junk of [-1, Number.NaN, Number.POSITIVE_INFINITY, JSON.parse('"1"')]) {
    await assert.rejects(loadBot(SAMPLE, { temperature: junk }), /temperature must be 0 or more/);
  }
  for (const seed of [-1, -1n, 0.5, 2 ** 53]) {
    await assert.rejects(loadBot(SAMPLE, { seed }), /seed must be a whole number/);
  }
});

test("a value of the wrong type in any field is a ViewError", async () => {
  const view = { ...viewOf("a turn-up, in play") };
  for (const field of Object.keys(view)) {
    for (const junk of [true, 1.5, Number.NaN, "x", [[]], { constructor: 1 }]) {
      await assert.rejects(bot.move({ ...view, [field]: junk }), { name: "ViewError", field });
    }
  }
  await assert.rejects(bot.move(JSON.parse("null")), ViewError);
});

test("formulas are refused unless the view has their payoff", async () => {
  const { payoff, ...view } = viewOf("a payoff from formulas");
  const rules = JSON.parse('{"scoring": {"if_made": "bid"}}');
  await assert.rejects(bot.move({ ...view, rules }), /give the view a payoff/);
  assert.deepEqual(readPosition({ ...view, rules, payoff }).payoff, payoff);
});

test("moves asked for at once get their own answers", async () => {
  const moves = await Promise.all(VECTORS.cases.map(({ view }) => bot.move(view)));
  for (const [index, { name, reply }] of VECTORS.cases.entries()) {
    assertSameMove(moves[index], reply, name);
  }
});

test("a move answers its view as it was, though the game changes it meanwhile", async () => {
  for (const { name, view, reply } of VECTORS.cases) {
    const live = structuredClone(view);
    const pending = bot.move(live);
    for (const value of Object.values(live)) if (Array.isArray(value)) value.splice(0);
    assertSameMove(await pending, reply, name);
  }
});

test("the file's metadata is read", () => {
  assert.deepEqual(Object.fromEntries(readProperties(SAMPLE)), VECTORS.metadata);
  assert.deepEqual(bot.metadata.trained_on.players, [4]);
});

test("a bot loads from a File or an ArrayBuffer", async () => {
  const [{ name, view, reply }] = VECTORS.cases;
  const bytes = new Uint8Array(SAMPLE);
  for (const source of [new File([bytes], "sample.onnx"), bytes.buffer]) {
    assertSameMove(await (await loadBot(source)).move(view), reply, name);
  }
});

test("a changed weight is refused if the file has a checksum", async () => {
  const sealed = Buffer.concat([SAMPLE, Buffer.from("r\x1a\n\x0ekachuful.crc32\x12\b2641b265")]);
  const [{ name, view, reply }] = VECTORS.cases;
  assertSameMove(await (await loadBot(sealed)).move(view), reply, name);
  sealed[SAMPLE.length - 20_000] ^= 1;
  await assert.rejects(loadBot(sealed), /does not match its checksum/);
});

/** @type {[string, Uint8Array, RegExp][]} */
const BAD_FILES = [
  ["empty", new Uint8Array(), /is damaged, or is not an ONNX file/],
  ["cut-short", SAMPLE.subarray(0, 100_000), /is damaged, or is not an ONNX file/],
  ["HTML", Buffer.from("<!doctype html>"), /is damaged, or is not an ONNX file/],
  ["broken-graph", edited("Softmax", "Saftmux"), /is damaged, or is not an ONNX file/],
  [
    "too deep",
    Buffer.concat([SAMPLE, nested([7, ...Array(40).fill([1, 5, 6]).flat()], Buffer.of())]),
    /is damaged, or is not an ONNX file/,
  ],
  ["foreign", edited("kachuful.format", "somebody.format"), /not a Kachuful bot/],
  ["newer", edited("format\x12\x011", "format\x12\x012"), /format version 2 is newer/],
  ["bad-metadata", edited('{"players"', '["players"'), /kachuful.trained_on has the wrong form/],
  ["unknown-input", edited("payoff", "wagers"), /needs an input "wagers"/],
  ["missing-output", edited("bid_probabilities", "bet_probabilities"), /no output "bid_/],
];
for (const [kind, bytes, problem] of BAD_FILES) {
  test(`a bad file is refused by name: ${kind}`, async () => {
    const message = new RegExp(`^mine.onnx: .*${problem.source}`);
    await assert.rejects(loadBot(bytes, { name: "mine.onnx" }), { name: "BotError", message });
  });
}

/**
 * A length-prefixed protobuf field inside others, given their numbers from the outermost.
 * @param {number[]} numbers
 * @param {Buffer} content
 */
function nested(numbers, content) {
  /** @type {(value: number) => number[]} */
  const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(value >> 7)]);
  return numbers.reduceRight((inner, number) => {
    const head = Buffer.from([8 * number + 2, inner.length].flatMap(varint));
    return Buffer.concat([head, inner]);
  }, content);
}

/** The numbers of the fields in onnx.proto that lead from a model to a tensor. */
const PLACES = {
  "an initializer": [7, 5],
  "a sparse initializer's values": [7, 15, 1],
  "a sparse initializer's indices": [7, 15, 2],
  "an attribute": [7, 1, 5, 5],
  "an attribute's list": [7, 1, 5, 10],
  "a sparse attribute": [7, 1, 5, 22, 1],
  "a sparse attribute's list": [7, 1, 5, 23, 1],
  "a subgraph": [7, 1, 5, 6, 5],
  "a list of subgraphs": [7, 1, 5, 11, 5],
  "a function's node": [25, 7, 5, 5],
  "a function's default attribute": [25, 11, 5],
  "training's initialization": [20, 1, 5],
  "training's algorithm": [20, 2, 5],
};
for (const [place, numbers] of Object.entries(PLACES)) {
  test(`external data is refused in ${place}`, async () => {
    const reference = nested([...numbers, 13], Buffer.from("\n\blocation\x12\x07weights"));
    await assert.rejects(loadBot(Buffer.concat([SAMPLE, reference]), { name: "mine.onnx" }), {
      name: "BotError",
      message: /^mine.onnx: refers to other files \(ONNX external data\)/,
    });
  });
}

test("a path in place of a URL is explained", async () => {
  await assert.rejects(loadBot("bot.onnx"), /bot.onnx: can't be fetched; .* pass its content/);
});

test("rules that the bot was not trained on give one warning", async () => {
  /** @type {string[]} */
  const warnings = [];
  const wary = await loadBot(SAMPLE, { onWarning: (message) => warnings.push(message) });
  for (const name of ["following suit", "no hook", "sixteen players"]) {
    await wary.move(viewOf(name));
  }
  assert.deepEqual(warnings, ["the bot file was not trained with hook false (it knows true)"]);
});

test("a file that was trained on some payoffs claims no others", () => {
  const position = readPosition(viewOf("a payoff from formulas"));
  /** @param {number[][]} table */
  const after = (table) =>
    untrained({ trained_on: { payoff: [table] }, requires: {}, origin: {} }, position);
  assert.deepEqual(after(position.payoff), []);
  assert.deepEqual(after([[1]]), ["these payoffs"]);
});

test("a file that names no rule of play was trained on the usual one", async () => {
  for (const [name, fact] of [
    ["a void must trump", "must_trump true (it knows false)"],
    ["the highest bidder led", 'first_lead "highest_bid" (it knows "after_dealer")'],
  ]) {
    /** @type {string[]} */
    const warnings = [];
    const wary = await loadBot(SAMPLE, { onWarning: (message) => warnings.push(message) });
    await wary.move(viewOf(name));
    assert.deepEqual(warnings, [`the bot file was not trained with ${fact}`]);
  }
});

test("rules outside those that a file requires are refused", async () => {
  const [key, value] = ["kachuful.requires", '{"players": [4]}'];
  const entry = `\x0a${String.fromCharCode(key.length)}${key}\x12\x10${value}`;
  const property = Buffer.from(`\x72${String.fromCharCode(entry.length)}${entry}`);
  const strict = await loadBot(Buffer.concat([SAMPLE, property]));
  assert.ok((await strict.move(viewOf("following suit"))).card);
  await assert.rejects(strict.move(viewOf("sixteen players")), /can't play with players 16/);
});

test("closing answers the moves that are pending, and refuses later ones", async () => {
  const brief = await loadBot(SAMPLE, { onWarning() {} });
  const pending = Promise.all(VECTORS.cases.map(({ view }) => brief.move(view)));
  const closing = [brief.close(), brief.close()];
  const late = brief.move(viewOf("following suit"));
  await assert.rejects(late, new BotError("the bot file: has been closed"));

  const [moves] = await Promise.all([pending, ...closing]);
  for (const [index, { name, reply }] of VECTORS.cases.entries()) {
    assertSameMove(moves[index], reply, name);
  }
});
