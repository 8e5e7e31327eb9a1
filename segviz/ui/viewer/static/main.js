/** Where Streamlit hands over. The viewer outlives reruns and remounts, until the case changes. */

/** @import {ViewerScene} from "./types.js" */
import { RowAhead } from "./ahead.js";
import { RUNNING } from "./insist.js";
import { steps } from "./steps.js";
import { Viewer } from "./viewer.js";
import { decodeJson } from "./wire.js";

/** @type {?Viewer} */
export let viewer = null;
/** @type {?RowAhead} */
let ahead = null;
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
  const isInPage = viewer?.root.isConnected;
  if (early && isInPage && scene.lastStep < early.serial) return;
  const isDrawn = early && isInPage && viewer && describe(viewer.scene) === describe(scene);
  if (viewer?.scene.id !== scene.id) {
    viewer?.close();
    viewer = new Viewer(scene);
  }
  if (viewer.root.parentNode !== parentElement) parentElement.append(viewer.root);
  const { row, aheadUrl } = scene;
  viewer.report = (name, value) => {
    // A viewer that the bar has left still hears keys.
    if (!row || row === steps.named) setTriggerValue(name, { row, value });
  };
  if (!isDrawn) viewer.show(scene);
  if (early?.row === row) for (const [name, value] of early.reports) viewer.report(name, value);
  if (early) uncoverPage(viewer.root);
  early = null;
  if (ahead?.url === aheadUrl) return;
  ahead?.drop();
  ahead = aheadUrl ? new RowAhead(aheadUrl, viewer) : null;
}

// Any step ends the preparing, so a key that is held down leaves no work behind.
steps.onStep = async (serial) => {
  const taken = ahead?.take();
  ahead = null;
  const next = await taken;
  if (!next) return;
  const place = viewer?.root.isConnected && viewer.root.parentElement;
  if (!place || viewer?.scene.row === next.scene.row) return next.close();
  const reports = new Map();
  early = { serial, row: next.scene.row, reports };
  viewer?.close();
  viewer = next;
  viewer.report = (name, value) => reports.set(name, value);
  viewer.root.dataset.early = "true";
  viewer.enter(place);
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
};

/** All of a scene that the viewer draws. @param {ViewerScene} scene */
function describe(scene) {
  return JSON.stringify({ ...scene, lastStep: 0, aheadUrl: null });
}

/** The last row's notes and tables stay in the page until the run ends. @param {HTMLElement} root */
async function uncoverPage(root) {
  while (document.querySelector(RUNNING) && document.querySelector(".st-key-details"))
    await new Promise(requestAnimationFrame);
  delete root.dataset.early;
}
