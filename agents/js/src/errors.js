// The errors that bad input raises.

/** A view that is malformed, or that no legal game could have produced. */
export class ViewError extends Error {
  /**
   * @param {string} field
   * @param {string} problem
   */
  constructor(field, problem) {
    super(`${field}: ${problem}`);
    this.name = "ViewError";
    /** The field at fault, such as `hand` or `rules`. */
    this.field = field;
  }
}

/** A bot file that can't be used, or can't play under a view's rules. */
export class BotError extends Error {
  name = "BotError";
}
