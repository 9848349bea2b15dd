// Keeping what matters in sight, whatever the screen, the seats and the size of the hand.

/** @type {[box: string, parts: string][]} The style sheets scale each box's contents by --fit. */
const FITTED = [
  [".phone .mine", ".card"],
  [".scores", ".total"],
  [".result[data-host][data-crowd] .sheets", ".total"],
];
const SCALES = [1, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6];
const EDGE_PX = 4;

/** Shrink the hand and the scores until the last card and the last total can be seen. */
export function shrinkToFit() {
  for (const [selector, parts] of FITTED) {
    const box = document.querySelector(selector);
    const last = box && [...box.querySelectorAll(parts)].at(-1);
    if (!(box instanceof HTMLElement && last)) continue;
    for (const scale of SCALES) {
      box.style.setProperty("--fit", String(scale));
      const edge = Math.min(box.getBoundingClientRect().bottom, innerHeight - scrollY);
      if (last.getBoundingClientRect().bottom + box.scrollTop + EDGE_PX <= edge) break;
    }
  }
}

/** On this phone's turn, bring the trick back, wherever the table was left scrolled. */
export function revealTrick() {
  const table = document.querySelector(".mat:has([data-mine])");
  // The last wins, if there isn't room for all.
  for (const part of [".trick + .reminder", ".status", ".trick"]) {
    table?.querySelector(part)?.scrollIntoView({ block: "nearest" });
  }
}
