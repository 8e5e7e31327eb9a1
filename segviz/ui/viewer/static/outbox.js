/** Verdicts and notes on their way to the server. Each stays, across reloads, until it is saved. */

import { setUnsaved } from "./leaving.js";

/**
 * @typedef {{cohort: string, place: [string, string, number], stamp: string, reviewer: string,
 *   verdict?: string, note?: string}} Decision
 * @typedef {{row: string, decision: Decision, problem?: string, savedAt?: number}} Letter
 */

const STORED = "segviz-outbox";
const RETRY_MILLISECONDS = 2000;

export class Outbox {
  url = "";
  /** In the order in which they were given. @type {Letter[]} */
  #letters = JSON.parse(sessionStorage.getItem(STORED) ?? "[]");
  /** @type {Promise<void>} */
  #sending = Promise.resolve();
  #retry = 0;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
  }

  get unsaved() {
    return this.#letters.filter((letter) => letter.savedAt === undefined);
  }

  /** @param {string} row @param {Decision} decision */
  add(row, decision) {
    const field = "verdict" in decision ? "verdict" : "note";
    const isOvertaken = (/** @type {Letter} */ letter) =>
      letter.row === row &&
      letter.decision.reviewer === decision.reviewer &&
      field in letter.decision;
    this.#letters = [...this.#letters.filter((each) => !isOvertaken(each)), { row, decision }];
    this.#store();
    this.send();
  }

  /** What this tab has decided of a row, and the server's rows do not show yet. @param {string} row */
  listFor(row) {
    return this.#letters.filter((letter) => letter.row === row).map(({ decision }) => decision);
  }

  /** @param {number} readAt the server's time when it read the verdicts that are on show */
  forgetUpTo(readAt) {
    this.#letters = this.#letters.filter(({ savedAt }) => (savedAt ?? Infinity) >= readAt);
  }

  discardRefused() {
    this.#letters = this.#letters.filter(({ problem }) => !problem);
    this.#store();
  }

  /** One at a time, so that they arrive in order. */
  send() {
    clearTimeout(this.#retry);
    this.#sending = this.#sending.then(async () => {
      for (const letter of this.unsaved) if (!letter.problem) await this.#post(letter);
      if (!this.unsaved.length) return;
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => this.#sendAgain(), RETRY_MILLISECONDS);
    });
    return this.#sending;
  }

  #sendAgain() {
    this.#sending = this.#sending.then(async () => {
      for (const letter of this.unsaved) if (letter.problem) await this.#post(letter);
    });
    this.send();
  }

  /** @param {Letter} letter */
  async #post(letter) {
    if (!this.#letters.includes(letter)) return;
    try {
      const response = await fetch(new URL(`../../${this.url}`, import.meta.url), {
        method: "POST",
        body: JSON.stringify(letter.decision),
        priority: "high",
      });
      letter.problem = response.ok ? undefined : await response.text();
      if (response.ok) letter.savedAt = await response.json();
    } catch {
      letter.problem = "The server does not answer. segviz keeps trying.";
    }
    this.#store();
  }

  #store() {
    const { unsaved } = this;
    sessionStorage.setItem(STORED, JSON.stringify(unsaved));
    setUnsaved(
      "refused",
      unsaved.some(({ problem }) => problem),
    );
    this.onChange();
  }
}
