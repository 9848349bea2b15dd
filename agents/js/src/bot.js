// A trained bot: one ONNX file, run by onnxruntime-web.

import { InferenceSession, Tensor } from "#runtime";
import { INPUTS, inputArray, portableArray } from "./arrays.js";
import { checkChance, draw, tempered } from "./chance.js";
import { BotError } from "./errors.js";
import { outside, PORTABLE_KEY, readMetadata, untrained } from "./metadata.js";
import { NONE, readPosition } from "./position.js";
import { checksum, hasExternalData, readProperties } from "./properties.js";
import { withHandsLeft } from "./target.js";

/** @import { Position } from "./position.js" */
/** @import { Bot, LoadOptions, Move, Values } from "./types.js" */
/** @typedef {string | URL | Blob | ArrayBuffer | Uint8Array} Source */
/** @typedef {{ move: number | string, column: number, chance: number }} Chance */
/** @typedef {Record<string, Float32Array>} Outputs */

const MAX_FILE_BYTES = 256 * 1024 * 1024;
/** Of any axis of an input: every card of the largest hand at the largest table. */
const MAX_LENGTH = 16 * 26;
const [BIDS, CARDS] = ["bid_probabilities", "card_probabilities"];
const VALUES = ["points", "makes", "win"];
const CHECKSUM_KEY = "kachuful.crc32";
const UNREADABLE = "is damaged, or is not an ONNX file";
/** @type {InferenceSession.SessionOptions} */
const SESSION_OPTIONS = {
  logSeverityLevel: 4,
  // The content is checked as ONNX, so it must not be taken for onnxruntime's own format.
  extra: { session: { load_model_format: "ONNX" } },
};

/**
 * Load a bot file. Rejects a damaged, foreign or newer one with a `BotError` that names it.
 * @param {Source} source A URL to fetch, or the file's content.
 * @param {LoadOptions} [options]
 * @returns {Promise<Bot>}
 */
export async function loadBot(source, options = {}) {
  const { name = nameOf(source), onWarning = console.warn, temperature = 0, seed = 0 } = options;
  checkChance(temperature, seed);
  const { metadata, session, shapes } = await naming(name, async () => open(await read(source)));
  let warned = false;
  /** @type {Promise<unknown>} Settles once every move asked for so far has been run. */
  let running = Promise.resolve();
  /** @type {Promise<void> | undefined} */
  let closing;
  return {
    metadata,
    move: (view) =>
      naming(name, async () => {
        if (closing) throw new BotError("has been closed");
        const position = readPosition(view);
        const refused = outside(metadata.requires, position);
        if (refused.length > 0) throw new BotError(`can't play with ${refused.join("; ")}`);
        const shown = "standings" in metadata.trained_on ? withHandsLeft(position) : position;
        const outputs = run(session, shown, shapes);
        running = Promise.allSettled([running, outputs]).then(() => {});
        const untried = warned ? [] : untrained(metadata, position);
        if (untried.length > 0) {
          warned = true;
          onWarning(`${name} was not trained with ${untried.join("; ")}`);
        }
        return choose(position, await outputs, temperature, seed);
      }),
    close() {
      closing ??= running.then(() => session.release());
      return closing;
    },
  };
}

/** @param {Source} source */
function nameOf(source) {
  if (typeof source === "string" || source instanceof URL) return String(source);
  return source instanceof File ? source.name : "the bot file";
}

/**
 * Put the file's name in front of any `BotError` that `work` throws.
 * @template T
 * @param {string} name
 * @param {() => Promise<T>} work
 */
async function naming(name, work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof BotError)) throw error;
    throw new BotError(`${name}: ${error.message}`, { cause: error.cause });
  }
}

/** @param {Source} source */
async function read(source) {
  const file = typeof source === "string" || source instanceof URL ? await get(source) : source;
  if (!(file instanceof Blob || file instanceof ArrayBuffer || file instanceof Uint8Array)) {
    throw new BotError("must be a URL, a Blob, an ArrayBuffer or a Uint8Array");
  }
  if ((file instanceof Blob ? file.size : file.byteLength) > MAX_FILE_BYTES) {
    throw new BotError(`is larger than the limit of ${MAX_FILE_BYTES.toLocaleString("en")} bytes`);
  }
  return new Uint8Array(file instanceof Blob ? await file.arrayBuffer() : file);
}

/** @param {string | URL} url */
async function get(url) {
  const response = await fetch(located(url)).catch((cause) => {
    throw new BotError("can't be fetched; for a file on disk, pass its content", { cause });
  });
  if (!response.ok) throw new BotError(`can't be fetched: status ${response.status}`);
  return response.blob();
}

/**
 * An inline worker has a `blob:` address, from which `fetch` finds no path. It does know its site.
 * @param {string | URL} url
 */
function located(url) {
  if (globalThis.location?.protocol !== "blob:" || /^[a-z][\w+.-]*:/i.test(String(url))) return url;
  if (String(url).startsWith("/")) return new URL(url, location.origin);
  throw new BotError("can't be fetched: in an inline worker, give a whole URL or a path from /");
}

/** @param {Uint8Array} bytes */
async function open(bytes) {
  let properties;
  let external;
  try {
    properties = readProperties(bytes);
    external = hasExternalData(bytes);
  } catch (cause) {
    throw new BotError(UNREADABLE, { cause });
  }
  if (external) {
    throw new BotError(
      "refers to other files (ONNX external data); a bot file must hold all its weights",
    );
  }
  // Before the graph, which in a newer format this runtime may not be able to read.
  const metadata = readMetadata(properties);
  if (properties.has(CHECKSUM_KEY) && properties.get(CHECKSUM_KEY) !== checksum(bytes)) {
    throw new BotError(
      "is damaged: its graph does not match its checksum; " +
        `if you changed it on purpose, remove ${CHECKSUM_KEY} from its metadata`,
    );
  }
  const session = await InferenceSession.create(bytes, SESSION_OPTIONS).catch((cause) => {
    // A runtime that could not load its own WebAssembly is no fault of the file.
    throw /no available backend/.test(String(cause)) ? cause : new BotError(UNREADABLE, { cause });
  });
  const input = session.inputNames.find((name) => !Object.hasOwn(INPUTS, name));
  const output = [BIDS, CARDS].find((name) => !session.outputNames.includes(name));
  const shapes = properties.has(PORTABLE_KEY) ? inputShapes(session) : undefined;
  const sound = (shapes ?? []).every(
    (shape) => shape.length <= 3 && shape.every((length) => length >= 1 && length <= MAX_LENGTH),
  );
  if (input === undefined && output === undefined && sound) return { metadata, session, shapes };
  await session.release();
  if (!sound) throw new BotError("is damaged: its inputs' shapes are not a portable file's");
  if (output) throw new BotError(`is damaged: it has no output "${output}"`);
  throw new BotError(`needs an input "${input}" that this release lacks`);
}

/** @param {InferenceSession} session */
function inputShapes(session) {
  return session.inputMetadata.map((input) => (input.isTensor ? input.shape.map(Number) : [0]));
}

/**
 * @param {InferenceSession} session
 * @param {Position} position
 * @param {number[][]} [shapes] Of a portable file's inputs.
 * @returns {Promise<Outputs>}
 */
async function run(session, position, shapes) {
  const inputs = session.inputNames.map((name, at) => {
    if (shapes) return [name, new Tensor(portableArray(name, position, shapes[at]), shapes[at])];
    const { data, shape } = inputArray(name, position);
    return [name, new Tensor("int32", data, shape)];
  });
  const outputs = await session.run(Object.fromEntries(inputs)).catch((cause) => {
    throw new BotError("is damaged: its graph does not run", { cause });
  });
  return Object.fromEntries(
    Object.entries(outputs).map(([name, { data }]) => [name, /** @type {Float32Array} */ (data)]),
  );
}

/**
 * @param {Position} position
 * @param {Outputs} outputs
 * @param {number} temperature
 * @param {number | bigint} seed
 * @returns {Move}
 */
function choose(position, outputs, temperature, seed) {
  const chances = outputs[position.bids[position.seat] === NONE ? BIDS : CARDS];
  if (!(Math.abs(sum(chances) - 1) < 0.01)) {
    throw new BotError("is damaged: its probabilities do not add up to 1");
  }
  const allowed = withinLegal(chances, position.legal);
  const moves = temperature ? tempered(allowed, temperature) : allowed;
  const { move } = temperature
    ? draw(moves, position, seed)
    : moves.reduce((best, each) => (each.chance > best.chance ? each : best));
  const probabilities = byMove(moves, ({ chance }) => chance);
  const reasons = VALUES.every((name) => name in outputs)
    ? { probabilities, values: readValues(position, moves, outputs) }
    : { probabilities };
  return typeof move === "number" ? { bid: move, ...reasons } : { card: move, ...reasons };
}

/**
 * @param {Position} position
 * @param {Chance[]} moves
 * @param {Outputs} outputs
 * @returns {Values}
 */
function readValues({ handsLeft }, moves, outputs) {
  const points = byMove(moves, ({ column }) => outputs.points[column]);
  const makes = byMove(moves, ({ column }) => outputs.makes[column]);
  const win = rounded(outputs.win[0]);
  if (![...Object.values(points), ...Object.values(makes), win].every(Number.isFinite)) {
    throw new BotError("is damaged: its values are not numbers");
  }
  return win < 0 || handsLeft === NONE ? { points, makes } : { points, makes, win };
}

/**
 * @param {Chance[]} moves
 * @param {(move: Chance) => number} figure
 */
function byMove(moves, figure) {
  return Object.fromEntries(moves.map((each) => [each.move, rounded(figure(each))]));
}

/** @param {number} value */
function rounded(value) {
  return Math.round(value * 1e6) / 1e6;
}

/** @param {Iterable<number>} numbers */
function sum(numbers) {
  return [...numbers].reduce((total, each) => total + each, 0);
}

/**
 * Share the probability among the legal moves. A bot file knows only the hook and following suit,
 * so this is where it meets every other rule.
 * @param {Float32Array} chances By column.
 * @param {Position["legal"]} legal
 * @returns {Chance[]}
 */
function withinLegal(chances, legal) {
  const kept = [...legal].map(([move, column]) => ({ move, column, chance: chances[column] }));
  const total = sum(kept.map(({ chance }) => chance));
  if (total === sum(chances)) return kept;
  // Moves that all have probability 0 are equally good.
  return kept.map((each) => ({ ...each, chance: total ? each.chance / total : 1 / kept.length }));
}
