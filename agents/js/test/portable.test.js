// The package plays a portable file like any other.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadBot } from "../src/index.js";
import { assertSameMove, ROOT, VECTORS } from "./contract.js";

const SAMPLE = readFileSync(new URL("docs/contract/portable.onnx", ROOT));
/** @type {Pick<typeof VECTORS, "cases">} */
const { cases } = JSON.parse(readFileSync(new URL("docs/contract/portable.json", ROOT), "utf8"));
const bot = await loadBot(SAMPLE, { onWarning() {} });

test("each view gets the portable vectors' move", async () => {
  for (const { name, view, reply } of cases) {
    assertSameMove({ ...(await bot.move(view)), values: reply.values }, reply, name);
  }
});

test("a table that does not fit a portable file is refused", async () => {
  const large = VECTORS.cases.find(({ name }) => name === "sixteen players");
  assert.ok(large);
  await assert.rejects(bot.move(large.view), /can't play with players 16/);
});

test("a newer portable file is refused", async () => {
  const newer = SAMPLE.toString("latin1").replace("portable\x12\x011", "portable\x12\x012");
  await assert.rejects(loadBot(Buffer.from(newer, "latin1")), /format version 2 is newer/);
});
