/** Where Streamlit hands over. The viewer outlives reruns and remounts, until the case changes. */

/** @import {ViewerScene} from "./types.js" */
import { Viewer } from "./viewer.js";
import { decodeJson } from "./wire.js";

/** @type {?Viewer} */
export let viewer = null;

/** @param {{data: Uint8Array, parentElement: HTMLElement, setTriggerValue: Viewer["report"]}} component */
export function mount({ data, parentElement, setTriggerValue }) {
  /** @type {ViewerScene} */
  const scene = decodeJson(data);
  if (viewer?.scene.id !== scene.id) {
    viewer?.close();
    viewer = new Viewer(scene);
  }
  if (viewer.root.parentNode !== parentElement) parentElement.append(viewer.root);
  viewer.report = setTriggerValue;
  viewer.show(scene);
}
