/** The browser asks before a tab with unsaved verdicts is closed. */

/** @type {Set<string>} */
const reasons = new Set();

/** @param {string} reason @param {boolean} isSo */
export function setUnsaved(reason, isSo) {
  if (isSo) reasons.add(reason);
  else reasons.delete(reason);
}

// A download causes no run, in which Python could tell of it.
document.addEventListener("click", ({ target }) => {
  const button = /** @type {Element} */ (target).closest("[class*=st-key-keeps-verdicts] button");
  if (button) setUnsaved("uploads", false);
});

addEventListener("beforeunload", (event) => {
  if (reasons.size) event.preventDefault();
});
