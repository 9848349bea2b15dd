// The package and its example in Chromium or Chrome.

import assert from "node:assert/strict";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { test } from "node:test";
import { host, openBrowser } from "./browsing.js";
import { assertSameMove, ROOT, VECTORS } from "./contract.js";

const browser = await openBrowser();
const origin = await host(ROOT);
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
  assert.ok(manual.includes(`${(smallest / 1e6).toFixed(1)} MB`));
});

test("a hint goes as soon as any field changes", async () => {
  const changes = [
    () => page.getByLabel("Cards played").fill("2h 6h"),
    () => page.getByLabel("Trump").selectOption("clubs"),
    () => page.getByLabel("Screw the dealer").click(),
  ];
  await page.getByLabel("Cards played").fill("2h 5h");
  for (const change of changes) {
    await page.getByRole("button").click();
    await page.getByRole("heading", { name: "Play KH" }).waitFor();
    await change();
    assert.equal(await page.locator("section").innerText(), "");
  }
  await page.evaluate(() => document.forms[0].reset());
});

test("a hint that is still on its way when a field changes is never shown", async () => {
  const shown = await page.evaluate(async () => {
    const [form] = document.forms;
    form.requestSubmit();
    form.dispatchEvent(new Event("input"));
    await new Promise((resolve) => setTimeout(resolve, 300));
    return document.querySelector("section")?.textContent?.trim();
  });
  assert.equal(shown, "");
});

for (const [width, height] of [
  [320, 568],
  [640, 300],
]) {
  test(`the answer or the mistake is in sight on a screen of ${width}×${height}`, async () => {
    await page.setViewportSize({ width, height });
    await page.getByLabel("Cards played").fill("");
    await page.getByLabel("Bids so far").fill("1 0");
    for (const hand of ["AS 2S 3S 4S 5S 6S 7H 8H 9H 10H JD QD KC", "AS AS"]) {
      await page.getByLabel("Your cards").fill(hand);
      await page.getByLabel("Your cards").press("Enter");
      await page.getByRole("heading", { name: /^Bid \d|more than once/ }).waitFor();
      const box = await page.locator("#hint").boundingBox();
      assert.ok(box && box.y >= 0 && box.y + box.height <= height, JSON.stringify(box));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    }
  });
}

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
