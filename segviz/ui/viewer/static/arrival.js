/** Tells Python when the viewer has its panels, so that the rest of the page can begin. */

import { decodeJson } from "./wire.js";

/** The masks' address in the last scene that arrived. @type {?string} */
let arrived = null;
/** @type {?{url: string, tell: () => void}} */
let awaited = null;

/** @param {string} url */
export function announceArrival(url) {
  arrived = url;
  tellIfArrived();
}

/** @param {{data: Uint8Array, setStateValue: (name: string, value: string) => void}} component */
export function mount({ data, setStateValue }) {
  const url = decodeJson(data);
  awaited = { url, tell: () => setStateValue("url", url) };
  tellIfArrived();
}

function tellIfArrived() {
  if (awaited?.url !== arrived) return;
  awaited?.tell();
  awaited = null;
}
