// The public interface.

/**
 * @typedef {import("./types.js").Bot} Bot
 * @typedef {import("./types.js").LoadOptions} LoadOptions
 * @typedef {import("./types.js").Metadata} Metadata
 * @typedef {import("./types.js").Move} Move
 * @typedef {import("./types.js").Rules} Rules
 * @typedef {import("./types.js").Values} Values
 * @typedef {import("./types.js").View} View
 */

export { loadBot } from "./bot.js";
export { BotError, ViewError } from "./errors.js";
