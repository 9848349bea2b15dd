// The archive from `npm pack`, installed outside the checkout, in Node and under bundlers.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { host, openBrowser } from "./browsing.js";
import { assertSameMove, ROOT, SAMPLE, VECTORS } from "./contract.js";

const project = mkdtempSync(join(realpathSync(tmpdir()), "kachuful-bot-"));
after(() => rmSync(project, { recursive: true }));

const pack = ["pack", "--silent", "--workspace", "agents/js", "--pack-destination", project];
execFileSync("npm", pack, { cwd: ROOT });
const [archive] = readdirSync(project);
writeFileSync(join(project, "package.json"), '{"type": "module"}');
const install = ["install", "--prefer-offline", "--no-audit", "--loglevel=error", `./${archive}`];
execFileSync("npm", [...install, "--prefix", project], { cwd: project });

const manual = readFileSync(new URL("docs/bots.md", ROOT), "utf8");
const browser = await openBrowser();

test("the manual's JavaScript runs on the installed package, as it is and bundled", async () => {
  assert.ok(manual.includes(archive));
  writeFileSync(join(project, "game.js"), manual.split("```js\n")[1].split("```")[0]);
  writeFileSync(join(project, "champion.onnx"), SAMPLE);
  await esbuild.build({
    absWorkingDir: project,
    entryPoints: ["game.js"],
    outfile: "bundled.js",
    bundle: true,
    platform: "node",
    format: "esm",
  });
  for (const script of ["game.js", "bundled.js"]) {
    const run = spawnSync(process.execPath, [script], { cwd: project, encoding: "utf8" });
    assert.match(run.stdout, /^[4A]H \{ '4H': 0\.\d+, AH: 0\.\d+ \}/, run.stderr.slice(-500));
  }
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

test("the manual gives the size of the runtime that a site ships", () => {
  const { length } = readFileSync(join(project, "node_modules/kachuful-bot/dist/runtime.js"));
  assert.ok(manual.includes(`| ${(length / 1e6).toFixed(1)} MB |`), `${length} bytes`);
});

const [CASE] = VECTORS.cases;
const ASKING = `
  import { loadBot } from "kachuful-bot";
  const reply = loadBot("/bot.onnx").then((bot) => bot.move(${JSON.stringify(CASE.view)}));
`;
/** With these, onnxruntime-web starts threads unless it is told not to. */
const ISOLATED = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/**
 * Write a game that asks for one move in its page and one in a worker, and give its folder.
 * @param {string} name
 * @param {string} makingWorker Code that defines `worker`.
 */
function writeGame(name, makingWorker) {
  const files = {
    "index.html": '<script type="module" src="/main.js"></script>',
    "main.js": `${ASKING} ${makingWorker}
      const fromWorker = new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
      });
      globalThis.replies = Promise.all([reply, fromWorker]);`,
    "worker.js": `${ASKING} reply.then(postMessage, reportError);`,
    "public/bot.onnx": SAMPLE,
  };
  const root = join(project, name);
  mkdirSync(join(root, "public"), { recursive: true });
  for (const [file, content] of Object.entries(files)) writeFileSync(join(root, file), content);
  return root;
}

/** @param {string} url */
async function assertGamePlays(url) {
  const page = await browser.newPage();
  await page.goto(url, { timeout: 120_000 });
  const [inPage, inWorker] = await page.evaluate("replies");
  assertSameMove(inPage, CASE.reply, "in the page");
  assertSameMove(inWorker, CASE.reply, "in the worker");
  await page.close();
}

const VITE_WORKER = 'import Inline from "./worker.js?worker&inline"; const worker = new Inline();';

// This is why the tests keep to Vite 7: its dev server loses a library's .wasm, and 8's does not.
test("a game plays under Vite's dev server with no settings", async (context) => {
  const server = await vite.createServer({
    root: writeGame("vite-dev", VITE_WORKER),
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0 },
  });
  context.after(() => server.close());
  await server.listen();
  await assertGamePlays(String(server.resolvedUrls?.local[0]));
});

test("a game built by Vite plays, in an inline worker too, and ships no second runtime", async () => {
  const root = writeGame("vite-build", VITE_WORKER);
  await vite.build({ root, logLevel: "error" });
  assert.doesNotMatch(readdirSync(join(root, "dist/assets")).join(), /\.wasm/);
  await assertGamePlays(`${await host(pathToFileURL(join(root, "dist/")))}/index.html`);
});

test("a game built by esbuild plays, in an inline worker and an isolated page too", async () => {
  const root = writeGame(
    "esbuild",
    "const worker = new Worker(URL.createObjectURL(new Blob([WORKER])));",
  );
  const options = { absWorkingDir: root, bundle: true };
  const worker = await esbuild.build({ ...options, entryPoints: ["worker.js"], write: false });
  const { warnings } = await esbuild.build({
    ...options,
    entryPoints: ["main.js", "index.html"],
    loader: { ".html": "copy" },
    define: { WORKER: JSON.stringify(worker.outputFiles[0].text) },
    outdir: "public",
  });
  assert.deepEqual(warnings, []);
  await assertGamePlays(`${await host(pathToFileURL(join(root, "public/")), ISOLATED)}/index.html`);
});
