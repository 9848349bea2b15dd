// What a bot file says of itself, and whether a view's rules are among those it knows.

import { BotError } from "./errors.js";
import { NONE } from "./position.js";
import { isObject, quoted } from "./values.js";

/** @import { Position } from "./position.js" */
/** @import { Metadata } from "./types.js" */

const FORMAT_VERSION = 1;
const PORTABLE_VERSION = 1;
export const PORTABLE_KEY = "kachuful.portable";

/** What a file was trained on, where its `trained_on` does not say. */
const USUAL_PLAY = { must_trump: [false], first_lead: ["after_dealer"] };

/**
 * @param {Map<string, string>} properties
 * @returns {Metadata}
 */
export function readMetadata(properties) {
  const version = properties.get("kachuful.format");
  if (version === undefined) throw new BotError("is an ONNX model, but not a Kachuful bot");
  checkVersion(version, FORMAT_VERSION);
  checkVersion(properties.get(PORTABLE_KEY) ?? "1", PORTABLE_VERSION);
  return {
    trained_on: readPart(properties, "kachuful.trained_on", Array.isArray),
    requires: readPart(properties, "kachuful.requires", Array.isArray),
    origin: readPart(properties, "kachuful.origin", () => true),
  };
}

/**
 * @param {string} version
 * @param {number} newest
 */
function checkVersion(version, newest) {
  if (!/^[1-9]\d*$/.test(version)) {
    throw new BotError(`is damaged: its format version is ${quoted(version)}`);
  }
  if (Number(version) > newest) {
    throw new BotError(
      `format version ${version} is newer than this release reads (${newest}); ` +
        "upgrade kachuful-bot",
    );
  }
}

/**
 * Name each fact of a view's hand that the bot never met in training.
 * @param {Metadata} metadata
 * @param {Position} position
 */
export function untrained({ trained_on }, position) {
  return outside({ ...USUAL_PLAY, ...trained_on }, position);
}

/**
 * Name each fact of a view's hand that is not among the `known` values.
 * @param {Record<string, unknown[]>} known
 * @param {Position} position
 */
export function outside(known, { rules, hook, handSize, trump, turnedUp, payoff }) {
  const facts = {
    players: rules.players,
    suits: rules.deck.suits.length,
    ranks: rules.deck.ranks.length,
    decks: rules.deck.copies,
    hook,
    must_trump: rules.mustTrump,
    first_lead: rules.firstLead,
    scoring: rules.scoring,
    hand_size: handSize,
    trump: turnedUp ? "turn_up" : trump === NONE ? "none" : "suit",
  };
  const found = Object.entries(facts).flatMap(([name, value]) => {
    const values = known[name]?.map(canonical);
    if (!values || values.includes(canonical(value))) return [];
    return [`${name} ${canonical(value)} (it knows ${values.join(", ")})`];
  });
  const tables = rules.scoring === "payoff" ? known.payoff?.map(canonical) : undefined;
  if (tables && !tables.includes(canonical(payoff))) found.push("these payoffs");
  return found;
}

/**
 * JSON text that does not depend on the order of an object's keys.
 * @param {unknown} value
 */
function canonical(value) {
  return JSON.stringify(value, isObject(value) ? Object.keys(value).sort() : undefined);
}

/**
 * @param {Map<string, string>} properties
 * @param {string} key
 * @param {(value: unknown) => boolean} isValid
 */
function readPart(properties, key, isValid) {
  try {
    const part = JSON.parse(properties.get(key) ?? "{}");
    if (isObject(part) && Object.values(part).every(isValid)) {
      return /** @type {Record<string, unknown[]>} */ (part);
    }
  } catch {
    // Text that is not JSON gets the same message as JSON of the wrong form.
  }
  throw new BotError(`is damaged: ${key} has the wrong form`);
}
