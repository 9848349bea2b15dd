// Writes dist/runtime.js: onnxruntime-web and its WebAssembly as one module that needs no other file.
// Bundlers differ in whether they copy a library's .wasm and where, but all of them carry a module.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

await build({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  entryPoints: ["packing/runtime.js"],
  outfile: "dist/runtime.js",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  // Or else a game's bundler would find the runtime's own address for the .wasm, and copy it too.
  define: { "import.meta.url": "undefined" },
  plugins: [
    {
      name: "gzip",
      setup(bundler) {
        bundler.onLoad({ filter: /\.wasm$/ }, async ({ path }) => ({
          contents: gzipSync(await readFile(path)),
          loader: "binary",
        }));
      },
    },
  ],
});
