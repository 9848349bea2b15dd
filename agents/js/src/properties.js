// An ONNX file's metadata_props, checksum and external data. onnxruntime-web does not expose them,
// and a walk over protobuf's fields is less code than a library that reads the whole model.

const [GRAPH, METADATA_PROPS] = [7, 14];
const [KEY, VALUE] = [1, 2];
const [VARINT, FIXED_64, LENGTH_PREFIXED, FIXED_32] = [0, 1, 2, 5];
const MAX_TAG = 2 ** 32 - 1;
/** Of nested messages, as in protobuf's own readers. */
const MAX_DEPTH = 100;

/**
 * For each message of ONNX that can lead to external data, the fields that do, by number.
 * @type {Record<string, Record<number, string>>}
 */
const PARTS = {
  model: { [GRAPH]: "graph", 20: "training", 25: "function" },
  training: { 1: "graph", 2: "graph" },
  function: { 7: "node", 11: "attribute" },
  graph: { 1: "node", 5: "tensor", 15: "sparse" },
  node: { 5: "attribute" },
  attribute: { 5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse" },
  sparse: { 1: "tensor", 2: "tensor" },
  tensor: { 13: "external data" },
};

/**
 * Throws a `RangeError` unless the bytes are laid out as an ONNX model.
 * @param {Uint8Array} model
 * @returns {Map<string, string>}
 */
export function readProperties(model) {
  const parts = [...fields(model)];
  if (!parts.some(([number]) => number === GRAPH)) throw new RangeError("there is no graph");
  const text = new TextDecoder();
  const entries = parts
    .filter(([number]) => number === METADATA_PROPS)
    .map(([, entry]) => new Map(fields(entry)));
  return new Map(entries.map((one) => [text.decode(one.get(KEY)), text.decode(one.get(VALUE))]));
}

/**
 * Whether any tensor names another file. Throws a `RangeError` for a malformed message.
 * @param {Uint8Array} message
 * @returns {boolean}
 */
export function hasExternalData(message, kind = "model", depth = 0) {
  if (kind === "external data") return true;
  if (depth === MAX_DEPTH) throw new RangeError("its messages are nested too deeply");
  for (const [number, part] of fields(message)) {
    const inner = PARTS[kind][number];
    if (inner && hasExternalData(part, inner, depth + 1)) return true;
  }
  return false;
}

/**
 * The CRC-32 of a model's graph. Web Crypto has no hash for a page served over plain HTTP.
 * @param {Uint8Array} model
 */
export function checksum(model) {
  const table = Int32Array.from({ length: 256 }, (_, value) => {
    for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
    return value;
  });
  let crc = -1;
  for (const [number, part] of fields(model)) {
    if (number !== GRAPH) continue;
    for (let at = 0; at < part.length; at++) crc = (crc >>> 8) ^ table[(crc ^ part[at]) & 0xff];
  }
  return (~crc >>> 0).toString(16).padStart(8, "0");
}

/**
 * The number and content of each length-prefixed field of a message.
 * @param {Uint8Array} message
 * @returns {Generator<[number, Uint8Array]>}
 */
function* fields(message) {
  let at = 0;
  const varint = () => {
    for (let value = 0, shift = 0; at < message.length && shift < 64; shift += 7) {
      const byte = message[at++];
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
    throw new RangeError("a number is cut short");
  };
  while (at < message.length) {
    const tag = varint();
    if (tag > MAX_TAG) throw new RangeError("a field's number is too large");
    const type = tag % 8;
    if (type === VARINT) varint();
    else if (type === FIXED_64) at += 8;
    else if (type === FIXED_32) at += 4;
    else if (type === LENGTH_PREFIXED) {
      const length = varint();
      yield [Math.floor(tag / 8), message.subarray(at, at + length)];
      at += length;
    } else throw new RangeError("a field is of an unknown type");
    if (at > message.length) throw new RangeError("a field is cut short");
  }
}
