/** The address bar. Python says what it holds, and the viewer adds its plane and slice. */

import { setUnsaved } from "./leaving.js";
import { decodeJson } from "./wire.js";

/** @typedef {{path: string, query: string, step: string, hasUnsaved: boolean}} Facts */

/** What was last written. @type {?Facts} */
let written = null;
/** The plane and slice that the visitor came with, for the first viewer. @type {?URL} */
let entry = new URL(location.href);
/** @type {Record<string, string>} */
let spot = {};
let pending = 0;

/** @param {{data: Uint8Array}} component */
export function mount({ data }) {
  /** @type {Facts} */
  const facts = decodeJson(data);
  // A run that began before the last verdict does not know of it, so only a download ends this.
  if (facts.hasUnsaved) setUnsaved("uploads", true);
  if (facts.path !== location.pathname.split("/").at(-1)) return;
  const isStep = written?.path === facts.path && written.step !== facts.step;
  if (written?.path !== facts.path || isStep) spot = {};
  written = facts;
  if (isStep && !isShown()) history.pushState(null, "", location.href);
  write();
}

/** @returns {{plane: ?string, slice: number}} */
export function takeEntrySpot() {
  const query = entry?.pathname === location.pathname ? entry.searchParams : null;
  entry = null;
  return { plane: query?.get("plane") ?? null, slice: Number.parseInt(query?.get("slice") ?? "") };
}

/** Once the view has rested: browsers limit how often the address may change. @param {Record<string, string>} now */
export function showSpot(now) {
  spot = now;
  clearTimeout(pending);
  pending = setTimeout(write, 250);
}

/** Whether the address already says what Python does, as it does after Back. */
function isShown() {
  const query = new URLSearchParams(location.search);
  for (const name of ["plane", "slice"]) query.delete(name);
  return String(query) === String(new URLSearchParams(written?.query));
}

function write() {
  if (!written || written.path !== location.pathname.split("/").at(-1)) return;
  const url = new URL(location.href);
  url.search = written.query;
  for (const [name, value] of Object.entries(spot)) url.searchParams.set(name, value);
  if (url.href !== location.href) history.replaceState(history.state, "", url);
}

addEventListener("popstate", () => {
  clearTimeout(pending);
  [written, entry] = [null, new URL(location.href)];
});
