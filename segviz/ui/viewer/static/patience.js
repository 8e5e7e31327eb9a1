/**
 * Clicks that have to wait for the last edit.
 *
 * A click also ends the typing in a field. A download would be made before that value has arrived,
 * and another page would drop it.
 */

import { RUNNING } from "./insist.js";

const DOWNLOADS = "[data-testid=stDownloadButton] button, .sv-save";
const PAGES = "[data-testid=stTopNavLink]";
const DRAWING = ".sv-viewer:is([aria-busy=true], [data-ahead=true])";
const SENT_MILLISECONDS = 400; // by then an edit has made the page busy
const TAKEN_MILLISECONDS = 1500; // Python takes an edit at the start of its run

let editedAt = -Infinity;
let isRepeating = false;

/** A page need not wait for the scores, as a download must. @param {string} kind */
function isReady(kind) {
  const waited = performance.now() - editedAt;
  if (kind === PAGES && waited > TAKEN_MILLISECONDS) return true;
  const busy = kind === PAGES ? RUNNING : `${RUNNING}, ${DRAWING}`;
  return waited > SENT_MILLISECONDS && !document.querySelector(busy);
}

/** A rerun may replace the control, so it is found again by its words. @param {string} kind @param {?string} words */
async function clickOnceReady(kind, words) {
  const { pathname } = location;
  document.body.classList.add("sv-waiting");
  for (let calm = 0, lost = 0; pathname === location.pathname && lost < 30;) {
    await new Promise((resolve) => setTimeout(resolve, 60));
    const all = /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll(kind)]);
    const control = all.find((each) => each.textContent === words && each.checkVisibility());
    calm = isReady(kind) && control && !control.disabled ? calm + 1 : 0;
    lost = isReady(kind) && !control ? lost + 1 : 0;
    if (calm < 2) continue;
    isRepeating = true;
    control?.click();
    isRepeating = false;
    break;
  }
  document.body.classList.remove("sv-waiting");
}

/** @param {MouseEvent} event */
function holdClick(event) {
  for (const kind of [DOWNLOADS, PAGES]) {
    const control = /** @type {Element} */ (event.target).closest(kind);
    if (!control || isRepeating || event.ctrlKey || event.metaKey || isReady(kind)) continue;
    event.preventDefault();
    event.stopPropagation();
    clickOnceReady(kind, control.textContent);
  }
}

document.addEventListener("change", () => (editedAt = performance.now()), { capture: true });
// Coming back to the window starts a run too, which would withdraw the file being asked for.
addEventListener("focus", () => (editedAt = performance.now()));
document.addEventListener("click", holdClick, { capture: true });
