/** Where the keyboard goes on every page, in the places where Streamlit loses it. */

const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex]";
const openCase = () => new URLSearchParams(location.search).get("case");

/** Where the focus was last. Its control may since have been replaced. */
let last = { box: /** @type {?Element} */ (null), case: openCase() };

/** @param {?Element} root */
function listControls(root) {
  const all = /** @type {HTMLElement[]} */ ([...(root?.querySelectorAll(CONTROLS) ?? [])]);
  return all.filter(
    (each) =>
      each.tabIndex >= 0 &&
      !each.matches(":disabled") &&
      each.checkVisibility({ visibilityProperty: true }),
  );
}

/** The control that Tab should reach, if the browser would pick another. @param {Element} from @param {boolean} isBack */
function findNextControl(from, isBack) {
  // A popover's contents stand last in the document.
  const popover = document.querySelector("[data-testid=stPopoverBody]");
  const inside = listControls(popover);
  if (inside.length) {
    const [first, final] = isBack ? [inside.at(-1), inside[0]] : [inside[0], inside.at(-1)];
    if (popover?.contains(from)) return from === final ? first : null;
    return inside.find((each) => last.box?.contains(each)) ?? first;
  }
  if (from !== document.body || last.case === openCase()) return null;
  const card = `.sv-card[name="${CSS.escape(last.case ?? "")}"]`;
  return (
    /** @type {?HTMLElement} */ (document.querySelector(card)) ??
    listControls(document.querySelector("[data-testid=stMain]"))[0]
  );
}

/** Tab would visit every cell, and so open rows. @param {KeyboardEvent} event @param {Element} cell */
function answerInTable(event, cell) {
  if (event.key === "Tab") event.stopPropagation();
  if (event.key === "Enter" && cell.id.startsWith("glide-cell-0-")) {
    event.stopPropagation();
    cell.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  }
}

document.addEventListener("focusin", ({ target }) => {
  const box = /** @type {Element} */ (target).closest("[data-testid=stElementContainer]");
  last = { box, case: openCase() };
});

document.addEventListener(
  "keydown",
  (event) => {
    const target = /** @type {Element} */ (event.target);
    // Escape closes a popover, and would drop what was typed in it. Leaving the field sends that.
    if (
      event.key === "Escape" &&
      target.matches("[data-testid=stPopoverBody] [data-testid=stTextInput] input")
    )
      /** @type {HTMLElement} */ (target).blur();
    if (target.closest("[data-testid=stDataFrame]")) return answerInTable(event, target);
    const next = event.key === "Tab" && findNextControl(target, event.shiftKey);
    if (!next) return;
    event.preventDefault();
    event.stopPropagation();
    next.focus();
  },
  { capture: true },
);

export {};
