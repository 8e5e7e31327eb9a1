/** Tells a new session which tab this is, and keeps the key out of the address. */

import { insist } from "./insist.js";
import { PLACE, outbox } from "./outbox.js";
import { decodeJson } from "./wire.js";

/**
 * @typedef {object} Facts
 * @property {string} session
 * @property {string} page unread, but it makes each page mount this anew
 * @property {number} lastJump
 * @property {boolean} isGreeted
 * @property {?string} tab
 * @property {?string} key
 * @property {string} reviewer
 *
 * @typedef {(name: string, value: unknown) => void} Report
 */

const [TAB, KEY, REVIEWER] = [`segviz-tab${PLACE}`, `segviz-key${PLACE}`, "segviz-reviewer"];
const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (
  performance.getEntriesByType("navigation")
);

let session = "";
let isAnswerDue = false;
let path = location.pathname;
let [jumps, takenJump] = [0, 0];
/** @type {Report} */
let trigger = () => {};

/** @param {{data: Uint8Array, setStateValue: Report, setTriggerValue: Report}} component */
export function mount({ data, setStateValue, setTriggerValue }) {
  /** @type {Facts} */
  const facts = decodeJson(data);
  [trigger, path, takenJump] = [setTriggerValue, location.pathname, facts.lastJump];
  if (facts.key) localStorage.setItem(KEY, facts.key);
  if (session !== facts.session) {
    const hello = {
      session: facts.session,
      tab: sessionStorage.getItem(TAB) ?? "",
      key: localStorage.getItem(KEY) ?? "",
      reviewer: localStorage.getItem(REVIEWER) ?? "",
      query: removeKey(),
      // A second session of one page means that the connection was lost for a while.
      isReload: Boolean(session) || navigation?.type === "reload",
    };
    session = facts.session;
    isAnswerDue = Boolean(!facts.tab || hello.tab || hello.reviewer);
    if (isAnswerDue) setStateValue("hello", hello);
  }
  if (!facts.tab || (isAnswerDue && !facts.isGreeted)) return;
  sessionStorage.setItem(TAB, facts.tab);
  outbox.connect(facts.tab);
  if (facts.reviewer) localStorage.setItem(REVIEWER, facts.reviewer);
}

/** @returns {string} the rest of the query */
function removeKey() {
  const url = new URL(location.href);
  url.searchParams.delete("key");
  history.replaceState(history.state, "", url);
  return url.search;
}

/** After Back or Forward. Streamlit itself brings the address of another page, with every run. */
function reportJump() {
  const jump = { serial: ++jumps, query: location.search };
  const isSamePage = path === location.pathname;
  const jumpedTo = (path = location.pathname);
  if (!isSamePage) return;
  insist(
    () => trigger("jump", jump),
    () => takenJump >= jump.serial || jumps > jump.serial || location.pathname !== jumpedTo,
  );
}

addEventListener("popstate", reportJump);
// Someone who comes back from another window may have changed the files there.
addEventListener("focus", () => trigger("woke", Date.now()));
addEventListener("pagehide", () =>
  navigator.sendBeacon(new URL(`../tab/${sessionStorage.getItem(TAB)}/closed`, import.meta.url)),
);
