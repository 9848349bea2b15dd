// What `#runtime` is under a bundler: a copy of onnxruntime-web that holds its own WebAssembly.

// @ts-expect-error: build.js turns this into the file's bytes, gzipped.
import gzipped from "onnxruntime-web/ort-wasm-simd-threaded.wasm";
import { env, InferenceSession as Session } from "onnxruntime-web/wasm";

export { Tensor } from "onnxruntime-web/wasm";

/** @type {Promise<void> | undefined} */
let unpacking;

async function unpack() {
  const bytes = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  env.wasm.wasmBinary = await new Response(bytes).arrayBuffer();
  // More threads would each load a script by its address, which a bundled module does not have.
  env.wasm.numThreads = 1;
}

export const InferenceSession = {
  /**
   * @param {Uint8Array} model
   * @param {Session.SessionOptions} options
   */
  async create(model, options) {
    unpacking ??= unpack().catch((cause) => {
      throw new Error("no available backend: the WebAssembly could not be unpacked", { cause });
    });
    await unpacking;
    return Session.create(model, options);
  },
};
