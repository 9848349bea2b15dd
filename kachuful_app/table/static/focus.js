// Keeping the keyboard's place while the page changes under it.

const MOVES = ".mine :is(.bids, .cards) button:enabled";
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/**
 * Redraw, and if no control has the focus then, as after a reload, give it to the nearest.
 * @param {() => void} redraw
 */
export function keepingFocus(redraw) {
  const before = document.activeElement;
  /** @type {Element[]} */
  const around = [];
  for (let node = before?.parentElement; node; node = node.parentElement) around.push(node);
  redraw();
  const active = document.activeElement;
  // `.mine` and `main` only hold the focus until there is a move to make.
  if (active && !active.matches("body, :disabled, .mine, main")) return;
  const group = around.find((node) => node.isConnected && node.matches(".option, .panel, dialog"));
  const next =
    group?.querySelector("button:enabled") ??
    first(`${MOVES}[data-hint]`, `[data-turn]${MOVES}`, ".mine", "main");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/** Arrow keys go round the bids or cards that may be played. */
export function followArrows() {
  addEventListener("keydown", (event) => {
    const moves = [...document.querySelectorAll(MOVES)];
    const at = moves.indexOf(/** @type {Element} */ (event.target));
    const step = Reflect.get(ARROWS, event.key);
    if (at < 0 || !step || event.altKey || event.metaKey) return;
    event.preventDefault();
    /** @type {HTMLElement} */ (moves.at((at + step) % moves.length)).focus();
  });
}

/** @param {string[]} selectors */
function first(...selectors) {
  return selectors.map((selector) => document.querySelector(selector)).find(Boolean);
}
