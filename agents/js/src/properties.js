// An ONNX file's metadata_props and checksum. onnxruntime-web does not expose them, and two levels
// of protobuf fields are less code than a library that reads the whole model.

const [GRAPH, METADATA_PROPS] = [7, 14];
const [KEY, VALUE] = [1, 2];
const [VARINT, LENGTH_PREFIXED] = [0, 2];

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
    const [tag, value] = [varint(), varint()];
    if (tag % 8 === VARINT) continue;
    if (tag % 8 !== LENGTH_PREFIXED || at + value > message.length) {
      throw new RangeError("a field is malformed or cut short");
    }
    yield [Math.floor(tag / 8), message.subarray(at, at + value)];
    at += value;
  }
}
