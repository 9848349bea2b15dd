// An ONNX file's metadata_props. onnxruntime-web does not expose them, and two levels of protobuf
// fields are less code than a library that reads the whole model.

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
