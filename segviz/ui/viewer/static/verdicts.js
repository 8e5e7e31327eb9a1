/** The verdict buttons and the note. Each change names the row that is on screen. */

/** @import {GivenVerdict, QueueRow, ReviewDesk} from "./types.js" */
import { createElement, createKeyButton, setPressed, setText } from "./dom.js";
import { setUnsaved } from "./leaving.js";
import { Outbox } from "./outbox.js";

export const VERDICT_KEYS = "asdf";

export class VerdictControls {
  buttons = createElement("div", "verdicts", { role: "group", ariaLabel: "Verdict" });
  note = createElement("input", "note", {
    type: "text",
    ariaLabel: "Note",
    placeholder: "Note (N)",
    maxLength: 10_000,
  });
  status = createElement("span", "status", { role: "status" });
  remarks = createElement("p", "given");
  /** It stands over every page, since the reviewer may have moved on. */
  warning = createElement("div", "unsaved", { role: "alert", hidden: true });
  outbox = new Outbox(() => this.#render());
  /** @type {?{desk: ReviewDesk, row: QueueRow}} */
  #shown = null;

  constructor() {
    this.note.oninput = () => this.#decide({ note: this.note.value });
    this.note.onkeydown = ({ key, isComposing }) => {
      if (!isComposing && (key === "Enter" || key === "Escape")) this.note.blur();
    };
    // The component's styles leave the page with it.
    this.warning.style.cssText = `position: fixed; z-index: 1000000; right: 1rem; bottom: 1rem;
      max-width: 34rem; padding: 0.7rem 1rem; border-radius: 0.4rem; font: 14px/1.4 sans-serif;
      color: #fff; background: #a33f00`;
    document.body.append(this.warning);
  }

  /** @param {ReviewDesk} desk @param {QueueRow} row */
  show(desk, row) {
    const isOtherRow = row.id !== this.#shown?.row.id;
    this.#shown = { desk, row };
    this.outbox.forgetUpTo(desk.readAt);
    if (this.outbox.url !== desk.url) {
      this.outbox.url = desk.url;
      this.outbox.send();
    }
    if (!this.buttons.children.length)
      this.buttons.append(
        ...desk.choices.map((verdict, index) =>
          createKeyButton(capitalise(verdict), VERDICT_KEYS[index], () => this.give(index)),
        ),
      );
    if (isOtherRow) this.note.blur();
    this.#render();
  }

  /** The same key takes a verdict back, but confirms one that is outdated. @param {number} index */
  give(index) {
    const verdict = this.#shown?.desk.choices[index];
    const own = this.#findOwn();
    const isTakenBack = own.verdict === verdict && !own.isOutdated;
    this.#decide({ verdict: isTakenBack ? "" : verdict });
  }

  /** @param {{verdict?: string, note?: string}} change */
  #decide(change) {
    if (!this.#shown) return;
    const { desk, row } = this.#shown;
    if (row.isChanged && "verdict" in change) {
      this.remarks.animate({ background: ["#e69f00aa", "transparent"] }, 700);
      return;
    }
    const { cohort, reviewer } = desk;
    this.outbox.add(row.id, { cohort, place: row.place, stamp: row.stamp, reviewer, ...change });
    if (!desk.isSaved && !desk.isSample) setUnsaved("uploads", true);
  }

  /** @param {GivenVerdict} given */
  #isOwn(given) {
    return given.reviewer === this.#shown?.desk.reviewer && !given.givenFor;
  }

  #findOwn() {
    const own = { verdict: "", note: "", isOutdated: false };
    if (!this.#shown) return own;
    const { desk, row } = this.#shown;
    Object.assign(
      own,
      row.verdicts.find((given) => this.#isOwn(given)),
    );
    for (const { reviewer, verdict, note } of this.outbox.listFor(row.id)) {
      if (reviewer !== desk.reviewer) continue;
      if (verdict !== undefined) Object.assign(own, { verdict, isOutdated: false });
      if (note !== undefined) own.note = note;
    }
    return own;
  }

  #render() {
    this.#renderWarning();
    if (!this.#shown) return;
    const { desk, row } = this.#shown;
    const own = this.#findOwn();
    [...this.buttons.querySelectorAll("button")].forEach((button, index) => {
      const isGiven = own.verdict === desk.choices[index];
      setPressed(button, isGiven && !own.isOutdated);
      button.classList.toggle("sv-outdated", isGiven && own.isOutdated);
      button.ariaDisabled = String(row.isChanged);
    });
    if (this.note.value !== own.note && document.activeElement !== this.note)
      this.note.value = own.note;
    const kept = desk.isSaved ? "saved" : "kept in this tab";
    setText(this.status, `${desk.reviewer} · ${this.outbox.unsaved.length ? "saving…" : kept}`);
    const remarks = row.verdicts.filter((given) => !this.#isOwn(given)).map(describeOther);
    if (row.isChanged) remarks.unshift("The files have changed, so no verdict can be given yet.");
    if (own.isOutdated && (own.verdict || own.note)) {
      const what = own.verdict ? `verdict “${own.verdict}”` : "note";
      const how = own.verdict && !row.isChanged ? " Its key confirms it." : "";
      remarks.unshift(`Your ${what} was given on an earlier version of the masks.${how}`);
    }
    setText(this.remarks, remarks.join(" "));
  }

  #renderWarning() {
    const refused = this.outbox.unsaved.filter(({ problem }) => problem);
    const cases = [...new Set(refused.map(({ decision }) => decision.place[1]))].join(", ");
    const words = `Not saved: what you gave on ${cases}. ${refused[0]?.problem} `;
    this.warning.hidden = !refused.length;
    if (this.warning.hidden || this.warning.firstChild?.textContent === words) return;
    const onclick = () => this.outbox.discardRefused();
    this.warning.replaceChildren(words, createElement("button", "", { onclick }, "Discard"));
  }
}

/** @param {GivenVerdict} given */
function describeOther({ reviewer, time, verdict, note, isOutdated, givenFor }) {
  const facts = [time.slice(0, 10), givenFor && `on ${givenFor}`, isOutdated && "outdated"];
  const aside = facts.filter(Boolean).join(", ");
  const said = [verdict, note && `“${note}”`].filter(Boolean).join(", ");
  return `${reviewer || "An unnamed reviewer"}${aside && ` (${aside})`}: ${said}.`;
}

/** @param {string} words */
function capitalise(words) {
  return words[0].toUpperCase() + words.slice(1);
}
