// A browser and a static host, both of which last until a test file ends.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { ROOT } from "./contract.js";

/** @import { AddressInfo } from "node:net" */

const TYPES = new Map([
  [".html", "text/html"],
  [".css", "text/css"],
  [".js", "text/javascript"],
  [".mjs", "text/javascript"],
  [".wasm", "application/wasm"],
]);

export async function openBrowser() {
  const tools = fileURLToPath(new URL("scripts/tools", ROOT));
  const browser = await chromium.launch({
    executablePath: execFileSync(tools, ["which-browser"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  after(() => browser.close());
  return browser;
}

/**
 * Serve a folder's files, and give the site's origin.
 * @param {URL} folder
 * @param {Record<string, string>} [headers]
 */
export async function host(folder, headers = {}) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://127.0.0.1");
    const content = await readFile(new URL(`.${pathname}`, folder)).catch(() => null);
    const type = TYPES.get(extname(pathname)) ?? "application/octet-stream";
    response.writeHead(content ? 200 : 404, { ...headers, "Content-Type": type }).end(content);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  after(() => server.close());
  return `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}`;
}
