/** What is typed while a row is still opening. Its letters must not run as keys once it is there. */

import { TYPING } from "./dom.js";

const PAUSE_MILLISECONDS = 700;

let typed = "";
let typedAt = -Infinity;

const hasPaused = () => performance.now() - typedAt > PAUSE_MILLISECONDS;

/** Take the letters of a burst that is still going on. Enter is a line break. */
export function takeTypeahead() {
  const burst = hasPaused() ? "" : typed;
  typed = "";
  return burst;
}

/** Whether the key being answered goes on with the burst before it. */
export let isInBurst = false;

addEventListener("click", () => (typed = ""), { capture: true });
addEventListener(
  "keydown",
  (event) => {
    const { key, target, ctrlKey, metaKey } = event;
    if (ctrlKey || metaKey || /** @type {Element} */ (target).matches(TYPING)) return;
    isInBurst = !hasPaused();
    if (!isInBurst) typed = "";
    typedAt = performance.now();
    if (key === "Backspace") typed = typed.slice(0, -1);
    else if (key.length === 1) typed += key;
    else if (key === "Enter" && typed) typed += "\n";
    // Within a note, a space or Enter would click the card again.
    if (/^n.*[ \n]$/is.test(typed) && !document.querySelector(".sv-queue")) event.preventDefault();
  },
  { capture: true },
);
