/** Where Streamlit hands over. The viewer outlives reruns and remounts, until the case changes. */

/** @import {ViewerScene} from "./types.js" */
import { ahead } from "./ahead.js";
import { RUNNING } from "./insist.js";
import { Viewer } from "./viewer.js";
import { decodeJson } from "./wire.js";

/** @type {?Viewer} */
export let viewer = null;
/**
 * While a prepared row is on screen before Python has come to it: the step that led there, and
 * what the viewer has to report once Python has.
 * @type {?{serial: number, row: string, reports: Map<string, unknown>}}
 */
let early = null;

/** @param {{data: Uint8Array, parentElement: HTMLElement, setTriggerValue: Viewer["report"]}} component */
export function mount({ data, parentElement, setTriggerValue }) {
  /** @type {ViewerScene} */
  const scene = decodeJson(data);
  if (early && viewer?.root.isConnected && scene.lastStep < early.serial) return;
  if (viewer?.scene.id !== scene.id) {
    viewer?.close();
    viewer = new Viewer(scene);
  }
  if (viewer.root.parentNode !== parentElement) parentElement.append(viewer.root);
  const { row } = scene;
  viewer.report = (name, value) => {
    // A viewer that the bar has left still hears keys.
    if (!row || row === ahead.named) setTriggerValue(name, { row, value });
  };
  viewer.show(scene);
  if (early?.row === row) for (const [name, value] of early.reports) viewer.report(name, value);
  if (early) uncoverPage(viewer.root);
  early = null;
  ahead.follow(scene.aheadUrl, row);
}

/** The last row's notes and tables stay in the page until the run ends. @param {HTMLElement} root */
async function uncoverPage(root) {
  while (document.querySelector(RUNNING) && document.querySelector(".st-key-details"))
    await new Promise(requestAnimationFrame);
  delete root.dataset.early;
}

ahead.onShow = ({ scene, store }, serial) => {
  const place = viewer?.root.isConnected && viewer.root.parentElement;
  if (!place || viewer?.scene.row === scene.row) return store.close();
  const reports = new Map();
  early = { serial, row: scene.row, reports };
  viewer?.close();
  viewer = new Viewer(scene, store);
  viewer.report = (name, value) => reports.set(name, value);
  viewer.root.dataset.early = "true";
  place.append(viewer.root);
  viewer.show(scene);
};
