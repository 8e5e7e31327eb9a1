/** Where Streamlit hands over. The viewer outlives reruns and remounts, until the case changes. */

/** @import {Scene} from "./types.js" */
import { Viewer } from "./viewer.js";

/** @type {?Viewer} */
export let viewer = null;

/** @param {{data: Scene, parentElement: HTMLElement, setTriggerValue: Viewer["report"]}} component */
export function mount({ data: scene, parentElement, setTriggerValue }) {
  if (viewer?.scene.id !== scene.id) {
    viewer?.close();
    viewer = new Viewer(scene);
  }
  if (viewer.root.parentNode !== parentElement) parentElement.append(viewer.root);
  viewer.report = setTriggerValue;
  viewer.show(scene);
}
