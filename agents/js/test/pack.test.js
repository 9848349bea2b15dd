// The archive from `npm pack`, installed outside the checkout.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { ROOT, SAMPLE } from "./contract.js";

const project = mkdtempSync(join(tmpdir(), "kachuful-bot-"));
after(() => rmSync(project, { recursive: true }));

const pack = ["pack", "--silent", "--workspace", "agents/js", "--pack-destination", project];
execFileSync("npm", pack, { cwd: ROOT });
const [archive] = readdirSync(project);
writeFileSync(join(project, "package.json"), '{"type": "module"}');
const install = ["install", "--prefer-offline", "--no-audit", "--loglevel=error", `./${archive}`];
execFileSync("npm", [...install, "--prefix", project], { cwd: project });

test("the manual's JavaScript runs on the installed package", () => {
  const manual = readFileSync(new URL("docs/bots.md", ROOT), "utf8");
  assert.ok(manual.includes(archive));
  writeFileSync(join(project, "game.js"), manual.split("```js\n")[1].split("```")[0]);
  writeFileSync(join(project, "champion.onnx"), SAMPLE);
  const run = spawnSync(process.execPath, ["game.js"], { cwd: project, encoding: "utf8" });
  assert.match(run.stdout, /^[4A]H \{ '4H': 0\.\d+, AH: 0\.\d+ \}/, run.stderr);
});

test("tools that don't read exports find the types too", () => {
  const installed = join(project, "node_modules/kachuful-bot");
  const { types } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  assert.match(readFileSync(join(installed, types), "utf8"), /loadBot/);
});

test("the installed package's types accept a right view and refuse a wrong one", () => {
  const source = `
    import { loadBot, type View } from "kachuful-bot";
    declare const view: View;
    const bot = await loadBot("bot.onnx");
    export const bid: number | undefined = (await bot.move(view)).bid;
    // @ts-expect-error
    await bot.move({ ...view, trump: "spade" });
  `;
  writeFileSync(join(project, "game.ts"), source);
  const tsc = fileURLToPath(new URL("node_modules/.bin/tsc", ROOT));
  const options = ["--noEmit", "--strict", "--module", "nodenext", "game.ts"];
  const run = spawnSync(tsc, options, { cwd: project, encoding: "utf8" });
  assert.equal(run.status, 0, run.stdout);
});
