// A double tap counts once. Its second half would land on whatever the first had caused to be drawn.

const DOUBLE_TAP_MS = 500;
const SAME_SPOT_PX = 30;

/** @type {{control: Element, x: number, y: number, time: number, waiting: boolean} | null} */
let last = null;

/** The tap that is being handled has sent the server a message. */
export function noteQuestion() {
  if (last) last.waiting = true;
}

/** On a slow line people tap again just as the answer is drawn, so the wait starts over then. */
export function noteAnswer() {
  if (last?.waiting) last = { ...last, time: performance.now(), waiting: false };
}

export function ignoreSecondTaps() {
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
}

/** @param {MouseEvent} event */
function onClick(event) {
  const control = /** @type {Element} */ (event.target).closest("button, a");
  if (!control || !event.isTrusted) return;
  // Enter and Space count as taps on one spot, as the focus has moved on by the second.
  const [x, y] = event.detail ? [event.clientX, event.clientY] : [0, 0];
  const soon = last && performance.now() - last.time < DOUBLE_TAP_MS;
  const near = last && Math.hypot(x - last.x, y - last.y) < SAME_SPOT_PX;
  const counting = control === last?.control && control.hasAttribute("data-repeats");
  if (soon && near && !counting) {
    event.preventDefault();
    event.stopPropagation();
  } else last = { control, x, y, time: performance.now(), waiting: false };
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.key !== "Enter" && event.key !== " ") last = null;
  else if (event.repeat && event.key === "Enter") event.preventDefault();
}
