/**
 * Verdicts and notes on their way to the server.
 *
 * Each stays in the browser's storage until it is saved, so any later tab can deliver it.
 */

import { createElement } from "./dom.js";
import { setUnsaved } from "./leaving.js";

/**
 * @typedef {{cohort: string, place: [string, string, number], stamp: string, reviewer: string,
 *   verdict?: string, note?: string}} Decision
 * @typedef {{row: string, decision: Decision, problem?: string, savedAt?: number}} Letter
 */

/** Behind a proxy, several servers share one origin, and so one storage. Their paths differ. */
export const PLACE = new URL("../..", import.meta.url).pathname.slice(0, -1);
const STORED = `segviz-outbox${PLACE} `;
const RETRY_MILLISECONDS = 2000;

/** A later letter on the same field takes the place of an earlier one. @param {Letter} letter */
const nameEntry = ({ row, decision }) =>
  `${STORED}${row} ${"verdict" in decision ? "verdict" : "note"} ${decision.reviewer}`;
/** @param {Letter} letter */
const seal = ({ row, decision }) => JSON.stringify({ row, decision });
/** Another tab may have delivered or replaced it. @param {Letter} letter */
const isDue = (letter) => localStorage.getItem(nameEntry(letter)) === seal(letter);

class Outbox {
  onChange = () => {};
  #secret = "";
  /** In the order in which they were given. @type {Letter[]} */
  #letters = Object.entries(localStorage)
    .filter(([name]) => name.startsWith(STORED))
    .map(([, text]) => JSON.parse(text));
  /** @type {Promise<void>} */
  #sending = Promise.resolve();
  #retry = 0;
  /** It stands over every page, since the reviewer may have moved on. */
  #warning = createElement("div", "unsaved", { role: "alert", hidden: true });

  get unsaved() {
    return this.#letters.filter((letter) => letter.savedAt === undefined);
  }

  /** @param {string} secret of this tab */
  connect(secret) {
    if (secret === this.#secret) return;
    this.#secret = secret;
    document.body.append(this.#warning);
    this.send();
  }

  /** @param {string} row @param {Decision} decision */
  add(row, decision) {
    const letter = { row, decision };
    this.#letters = [...this.#letters.filter((x) => nameEntry(x) !== nameEntry(letter)), letter];
    localStorage.setItem(nameEntry(letter), seal(letter));
    this.#show();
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

  /** One at a time, so that they arrive in order. Those that failed wait for the next retry. */
  send(isRetry = false) {
    this.#sending = this.#sending.then(async () => {
      for (const letter of this.unsaved) if (isRetry || !letter.problem) await this.#post(letter);
      clearTimeout(this.#retry);
      if (this.unsaved.length) this.#retry = setTimeout(() => this.send(true), RETRY_MILLISECONDS);
    });
    return this.#sending;
  }

  /** @param {Letter} letter */
  async #post(letter) {
    if (!isDue(letter)) this.#letters = this.#letters.filter((each) => each !== letter);
    else
      try {
        const url = new URL(`../tab/${this.#secret}/verdict`, import.meta.url);
        const body = JSON.stringify(letter.decision);
        const response = await fetch(url, { method: "POST", body, priority: "high" });
        letter.problem = response.ok ? undefined : await response.text();
        if (response.ok) letter.savedAt = await response.json();
        if (response.ok && isDue(letter)) localStorage.removeItem(nameEntry(letter));
      } catch {
        letter.problem = "The server does not answer. This browser keeps it, and keeps trying.";
      }
    this.#show();
  }

  #discardRefused() {
    for (const letter of this.unsaved)
      if (letter.problem && isDue(letter)) localStorage.removeItem(nameEntry(letter));
    this.#letters = this.#letters.filter(({ problem }) => !problem);
    this.#show();
  }

  #show() {
    const refused = this.unsaved.filter(({ problem }) => problem);
    const cases = [...new Set(refused.map(({ decision }) => decision.place[1]))].join(", ");
    const words = `Not saved: what you gave on ${cases}. ${refused[0]?.problem} `;
    this.#warning.hidden = !refused.length;
    if (refused.length && this.#warning.firstChild?.textContent !== words) {
      const onclick = () => this.#discardRefused();
      this.#warning.replaceChildren(words, createElement("button", "", { onclick }, "Discard"));
    }
    setUnsaved("refused", refused.length > 0);
    this.onChange();
  }
}

export const outbox = new Outbox();
