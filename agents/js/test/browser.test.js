// The package and its example in Chromium or Chrome.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdir, readFile, stat } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname } from "node:path";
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
  await page.getByRole("heading", { name: '"<b>5h</b>" is not a card' }).waitFor();
  assert.equal(requests.length, loaded);
});

test("the page loads the smallest runtime, whose size the manual gives", async () => {
  const folder = new URL("node_modules/onnxruntime-web/dist/", ROOT);
  /** @param {string[]} names */
  const sizes = (names) =>
    Promise.all(
      names
        .filter((name) => name.endsWith(".wasm"))
        .map(async (name) => (await stat(new URL(basename(name), folder))).size),
    );
  const smallest = Math.min(...(await sizes(await readdir(folder))));
  assert.deepEqual(await sizes(requests), [smallest]);
  const manual = await readFile(new URL("docs/bots.md", ROOT), "utf8");
  assert.ok(manual.includes(`| ${(smallest / 1e6).toFixed(1)} MB |`));
});

test("the example explains each mistake in the form's own words", async () => {
  const start = { players: "4", place: "3", hand: "AS 9S KH", bids: "1 0", plays: "" };
  const playing = { bids: "1 0 0 0", place: "1" };
  /** @type {[Partial<typeof start>, string][]} */
  const mistakes = [
    [{ bids: "one" }, "Write each bid as a number from 0 to 3."],
    [{ bids: "0 0 0 0 0" }, "There are more bids than players."],
    [{ bids: "1 1 1 0" }, "The dealer may not make the bids add up to the cards dealt."],
    [{ place: "9" }, "Your place must be from 1 to 4."],
    [{ place: "1" }, "By these bids and cards, it is the turn of place 3, not yours."],
    [{ hand: "," }, "List the cards that you hold."],
    [{ hand: "AS as" }, "AS is listed more than once."],
    [{ players: "16", hand: "2S 3S 4S 5S" }, "With this many players, each gets at most 3 cards."],
    [{ plays: "2H" }, "Everyone must bid before a card is played."],
    [
      { ...playing, plays: "AH 2C 3H 4H 5H 6H" },
      "Place 2 played 6H after failing to follow hearts.",
    ],
    [{ bids: "1 0 0 0", plays: "AH 2H 2C 3H 4C 5C" }, "You hold KH, but failed to follow hearts."],
  ];
  for (const [change, message] of mistakes) {
    await page.evaluate(
      (fields) => {
        for (const [name, value] of Object.entries(fields)) document.forms[0][name].value = value;
        document.forms[0].requestSubmit();
      },
      { ...start, ...change },
    );
    assert.equal(await page.locator("#hint").textContent(), message);
  }
});

for (const missing of ["ort.wasm.bundle.min.mjs", "*.wasm", "champion.onnx"]) {
  test(`the example says so when it can't load ${missing}`, async () => {
    const broken = await browser.newPage();
    await broken.route(`**/${missing}`, (route) => route.fulfill({ status: 404 }));
    await broken.goto(`${origin}/agents/js/example/index.html`, { timeout: 120_000 });
    await broken.getByText("The bot could not be loaded.").waitFor({ timeout: 120_000 });
    await broken.close();
  });
}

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
