// The package and its example in Chromium or Chrome.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { assertSameMove, ROOT, VECTORS } from "./contract.js";

/** @import { AddressInfo } from "node:net" */

const TYPES = new Map([
  [".html", "text/html"],
  [".css", "text/css"],
  [".js", "text/javascript"],
  [".mjs", "text/javascript"],
  [".wasm", "application/wasm"],
]);

const tools = fileURLToPath(new URL("scripts/tools", ROOT));
const browser = await chromium.launch({
  executablePath: execFileSync(tools, ["which-browser"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url ?? "/", "http://127.0.0.1");
  const content = await readFile(new URL(`.${pathname}`, ROOT)).catch(() => null);
  const type = TYPES.get(extname(pathname)) ?? "application/octet-stream";
  response.writeHead(content ? 200 : 404, { "Content-Type": type }).end(content);
}).listen(0, "127.0.0.1");
await once(server, "listening");
after(async () => {
  await browser.close();
  server.close();
});

const origin = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}`;
const page = await browser.newPage();
page.setDefaultTimeout(120_000);
/** @type {string[]} */
const requests = [];
page.on("request", (request) => requests.push(request.url()));

test("the example gives hints, and sends nothing once it has loaded", async () => {
  await page.goto(`${origin}/agents/js/example/index.html`);
  await page.getByRole("heading", { name: /^Bid [0-5]$/ }).waitFor();
  assert.equal(await page.locator("meter").count(), 6);
  assert.deepEqual(new Set(requests.map((url) => new URL(url).origin)), new Set([origin]));

  const loaded = requests.length;
  await page.getByLabel("Bids so far").fill("1 0 2 1");
  await page.getByLabel("Cards played").fill("2h 5h");
  await page.getByRole("button").click();
  await page.getByRole("heading", { name: "Play KH" }).waitFor();

  await page.getByLabel("Cards played").fill("2h <b>5h</b>");
  await page.getByRole("button").click();
  await page.getByRole("heading", { name: 'plays: "<b>5h</b>" is not a card' }).waitFor();
  assert.equal(requests.length, loaded);
});

test("the vectors hold in Chromium", async () => {
  const { moves, fields, missing } = await page.evaluate(async ({ cases, refused }) => {
    const { loadBot } = await import("kachuful-bot");
    const bot = await loadBot("/docs/contract/sample.onnx");
    const refusals = refused.map(({ view }) => bot.move(view).catch((error) => error.field));
    return {
      moves: await Promise.all(cases.map(({ view }) => bot.move(view))),
      fields: await Promise.all(refusals),
      missing: await loadBot("/absent.onnx").catch((error) => error.message),
    };
  }, VECTORS);
  for (const [index, { name, reply }] of VECTORS.cases.entries()) {
    assertSameMove(moves[index], reply, name);
  }
  assert.deepEqual(
    fields,
    VECTORS.refused.map(({ field }) => field),
  );
  assert.equal(missing, "/absent.onnx: can't be fetched: status 404");
});
