/** The verdict buttons and the note. Each change names the row that is on screen. */

/** @import {GivenVerdict, QueueRow, ReviewDesk} from "./types.js" */
import { createElement, createKeyButton, setPressed, setText } from "./dom.js";
import { setUnsaved } from "./leaving.js";
import { outbox } from "./outbox.js";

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
  /** @type {?{desk: ReviewDesk, row: QueueRow}} */
  #shown = null;

  constructor() {
    this.note.oninput = () => this.#decide({ note: this.note.value });
    this.note.onkeydown = ({ key, isComposing }) => {
      if (!isComposing && (key === "Enter" || key === "Escape")) this.note.blur();
    };
    outbox.onChange = () => this.#render();
  }

  /** @param {ReviewDesk} desk @param {QueueRow} row */
  show(desk, row) {
    const isOtherRow = row.id !== this.#shown?.row.id;
    this.#shown = { desk, row };
    outbox.forgetUpTo(desk.readAt);
    if (!this.buttons.children.length)
      this.buttons.append(
        ...desk.choices.map((verdict, index) =>
          createKeyButton(capitalise(verdict), VERDICT_KEYS[index], () => this.give(index)),
        ),
      );
    if (isOtherRow) this.note.blur();
    this.#render();
  }

  /** @param {string} text */
  addToNote(text) {
    if (text) this.#decide({ note: (this.note.value += text) });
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
    if (row.obstacle && "verdict" in change) {
      this.remarks.animate({ background: ["#e69f00aa", "transparent"] }, 700);
      return;
    }
    const { cohort, reviewer } = desk;
    outbox.add(row.id, { cohort, place: row.place, stamp: row.stamp, reviewer, ...change });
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
    for (const { reviewer, verdict, note } of outbox.listFor(row.id)) {
      if (reviewer !== desk.reviewer) continue;
      if (verdict !== undefined) Object.assign(own, { verdict, isOutdated: false });
      if (note !== undefined) own.note = note;
    }
    return own;
  }

  #render() {
    if (!this.#shown) return;
    const { desk, row } = this.#shown;
    const own = this.#findOwn();
    [...this.buttons.querySelectorAll("button")].forEach((button, index) => {
      const isGiven = own.verdict === desk.choices[index];
      setPressed(button, isGiven && !own.isOutdated);
      button.classList.toggle("sv-outdated", isGiven && own.isOutdated);
      button.ariaDisabled = String(Boolean(row.obstacle));
    });
    if (this.note.value !== own.note && document.activeElement !== this.note)
      this.note.value = own.note;
    const kept = desk.isSaved ? "saved" : "kept in this tab";
    setText(this.status, `${desk.reviewer} · ${outbox.unsaved.length ? "saving…" : kept}`);
    const remarks = row.verdicts.filter((given) => !this.#isOwn(given)).map(describeOther);
    if (row.obstacle) remarks.unshift(row.obstacle);
    if (own.isOutdated && (own.verdict || own.note)) {
      const what = own.verdict ? `verdict “${own.verdict}”` : "note";
      const how = own.verdict && !row.obstacle ? " Its key confirms it." : "";
      remarks.unshift(`Your ${what} was given on an earlier version of the masks.${how}`);
    }
    setText(this.remarks, remarks.join(" "));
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
