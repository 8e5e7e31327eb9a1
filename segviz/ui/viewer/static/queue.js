/**
 * Stepping through the rows of a cohort.
 *
 * A step changes the row on screen at once, and hides the old picture until the new one is there.
 * So a key never acts on a row other than the one that the bar names.
 */

/** @import {Queue} from "./types.js" */
import { TYPING, createElement, createKeyButton, setText } from "./dom.js";
import { insist } from "./insist.js";
import { outbox } from "./outbox.js";
import { steps } from "./steps.js";
import { isInBurst, takeTypeahead } from "./typeahead.js";
import { VERDICT_KEYS, VerdictControls } from "./verdicts.js";
import { decodeJson } from "./wire.js";

const REPORT_MILLISECONDS = 120; // a row that is only passed need not be read

class QueueBar {
  /** @type {(name: string, value: unknown) => void} */
  report = () => {};
  /** @type {Queue} */
  #queue;
  /** The id of the row on screen. */
  #id = "";
  #serial = 0;
  #isLeaving = false;
  /** Keys that began before the row was there were not meant for it. */
  #awaitsPause = false;
  #reportedAt = 0;
  #reporting = 0;

  /** @param {Queue} queue */
  constructor(queue) {
    this.#queue = queue;
    this.verdicts = new VerdictControls();
    this.previous = createKeyButton("Previous", "k", () => this.#step(-1));
    this.next = createKeyButton("Next", "j", () => this.#step(1));
    this.title = createElement("p", "row", { ariaLive: "polite" });
    this.veil = createElement("style");
    const { buttons, note, status, remarks } = this.verdicts;
    this.desk = createElement("div", "desk", {}, buttons, note, status);
    const back = createKeyButton("All cases", "q", () => this.#leave());
    const controls = createElement("div", "steps", {}, back, this.previous, this.next, this.desk);
    const words = createElement("div", "row-words", {}, this.title, remarks);
    this.root = createElement("div", "queue", {}, controls, words, this.veil);
    document.addEventListener("keydown", (event) => this.#answer(event));
  }

  /** @param {Queue} queue */
  show(queue) {
    const isAhead = queue.lastStep < this.#serial && queue.rows.some(({ id }) => id === this.#id);
    this.#queue = queue;
    if (!isAhead || !this.root.isConnected) {
      this.#id = queue.rows[queue.position - queue.start].id;
      this.#isLeaving &&= this.root.isConnected && queue.lastStep < this.#serial;
      if (!this.root.isConnected) this.#serial = 0;
    }
    this.#render();
  }

  /** A note that was begun while the row was opening goes on in its field. */
  takeOver() {
    const typed = takeTypeahead();
    const [, note, rest] = /^n([^\n]*)(.*)$/is.exec(typed) ?? [];
    this.#awaitsPause = Boolean(typed);
    if (note === undefined || !this.#queue.desk) return;
    this.verdicts.addToNote(note);
    this.#awaitsPause = rest.length > 1;
    if (!rest) this.verdicts.note.focus();
  }

  get #index() {
    return this.#queue.rows.findIndex(({ id }) => id === this.#id);
  }

  /** @param {KeyboardEvent} event */
  #answer(event) {
    const isTaken = event.ctrlKey || event.metaKey || event.altKey;
    const isTyping = /** @type {Element} */ (event.target).matches(TYPING);
    if (!this.root.isConnected || this.#isLeaving || isTaken || isTyping) return;
    this.#awaitsPause &&= isInBurst;
    if (this.#awaitsPause) return;
    const key = event.key.toLowerCase();
    const hasDesk = Boolean(this.#queue.desk);
    if (key === "j" || key === "k") this.#step(key === "j" ? 1 : -1);
    else if (key === "q") this.#leave();
    else if (hasDesk && key === "n") this.verdicts.note.focus();
    else if (!hasDesk || key.length > 1 || !VERDICT_KEYS.includes(key)) return;
    // A key that is held down would give the verdict and take it back in turn.
    else if (!event.repeat) this.verdicts.give(VERDICT_KEYS.indexOf(key));
    event.preventDefault();
  }

  /** @param {number} by */
  #step(by) {
    const row = this.#queue.rows[this.#index + by];
    if (!row) return;
    this.#id = row.id;
    this.#render();
    this.#tell(row.place);
  }

  /** The overview must count the verdict that was given last. */
  async #leave() {
    this.#isLeaving = true;
    this.#serial = Infinity;
    await outbox.send();
    this.#tell(null);
  }

  /** @param {?[string, string, number]} place */
  async #tell(place) {
    const serial = (this.#serial = Math.max(Date.now(), this.#queue.lastStep + 1, told + 1));
    told = serial;
    clearTimeout(this.#reporting);
    // A rerun would take the processor from a prepared row, so that is drawn first.
    await steps.onStep(serial);
    if (serial !== told) return;
    const report = () => {
      this.#reportedAt = performance.now();
      insist(
        () => this.report("step", { serial, place, sentAt: performance.now() }),
        () => serial !== told || this.#queue.lastStep >= serial || !this.root.isConnected,
      );
    };
    this.#reporting = setTimeout(
      report,
      this.#reportedAt + REPORT_MILLISECONDS - performance.now(),
    );
  }

  #render() {
    const { rows, start, length, isGrowing, desk } = this.#queue;
    const index = this.#index;
    const row = rows[index];
    steps.named = row.id;
    const count = `${(start + index + 1).toLocaleString("en")} of ${length.toLocaleString("en")}`;
    setText(this.title, `${count}${isGrowing ? " so far" : ""}: ${row.title}`);
    this.previous.disabled = index === 0;
    this.next.disabled = index === rows.length - 1;
    this.desk.hidden = this.verdicts.remarks.hidden = !desk;
    if (desk) this.verdicts.show(desk, row);
    const other = `.sv-viewer:not([data-row="${row.id}"])`;
    setText(
      this.veil,
      `${other} > *, ${other} .sv-stage > * { visibility: hidden }
       ${other} .sv-stage { visibility: visible }
       ${other} .sv-stage::before { content: "Loading…" }
       body:has(${other}, .sv-viewer[data-early]) :is(.st-key-remarks, .st-key-details) {
         opacity: 0; pointer-events: none }`,
    );
  }
}

/** The last serial number of a step. They only rise, so that Python can drop a late one. */
let told = 0;
/** @type {?QueueBar} */
let bar = null;

/** @param {{data: Uint8Array, parentElement: HTMLElement, setStateValue: QueueBar["report"]}} component */
export function mount({ data, parentElement, setStateValue }) {
  /** @type {Queue} */
  const queue = decodeJson(data);
  bar ??= new QueueBar(queue);
  bar.report = setStateValue;
  const isOpening = !bar.root.isConnected;
  bar.show(queue);
  if (bar.root.parentNode !== parentElement) parentElement.append(bar.root);
  if (isOpening) bar.takeOver();
}
