/** The keyboard. It answers while the pointer is over a panel or the focus is in the viewer. */

/** @import {Viewer} from "./viewer.js" */
import { BANDS, chooseBand } from "./boundaries.js";
import { TYPING } from "./dom.js";
import { host } from "./host.js";
import { clamp } from "./numbers.js";

const PAN = 40;
const FINE_PAN = 8; // in a sketch, panning aims the brush
const TURN = 10; // degrees

/** What the help lists. */
export const SHORTCUTS = [
  ["Wheel, ↑ ↓, PgUp PgDn", "through slices (in 2D the wheel zooms)"],
  ["Ctrl + wheel, pinch, + −", "zoom"],
  ["Drag, Shift + arrows", "pan"],
  ["Right drag, Shift + drag", "window and level"],
  ["Click", "send the other planes through this point"],
  ["Double click", "select the label there"],
  ["0", "fit the structure, then the whole picture"],
  ["1 2 3", "enlarge a panel"],
  ["P", "next plane, or 3D"],
  ["W", "worst slice"],
  ["B", "next tau-band"],
  ["M", "next view: metrics, all labels, plain image and masks, map"],
  ["C", "the original contours, if a mask has any"],
  ["H", "hide or show all overlays"],
  ["Click on an object; , .", "score that object; the one before, the next"],
  ["In 3D: drag, arrows", "turn; with Shift, pan"],
  ["In 3D: wheel, + −", "zoom"],
  ["In 3D: click", "open the slices there"],
  ["In 3D: E, PgUp PgDn", "errors only; move the cut"],
];

/** @param {Viewer} viewer @param {AbortSignal} signal */
export function listenToKeys(viewer, signal) {
  const { state, space } = viewer;
  const pan = viewer.scene.sketch ? FINE_PAN : PAN;
  /** @param {number} slices */
  const step = (slices) => () =>
    viewer.isIn3d
      ? viewer.change({ cut: clamp(state.cut + slices / 200, 0, 1) })
      : viewer.showSlice(viewer.index + slices);
  /** @param {number} x @param {number} y @param {number} slices */
  const followArrow = (x, y, slices) => (/** @type {KeyboardEvent} */ event) => {
    if (event.shiftKey || !space.isVolume) viewer.navigator.panBy(x * pan, y * pan);
    else if (viewer.isIn3d) viewer.orbit.turnBy(x * TURN, -y * TURN);
    else step(slices)();
  };
  const showNextBand = () => {
    const position = viewer.scene.panels.findIndex(({ band }) => band);
    if (position >= 0)
      viewer.change({ band: BANDS[BANDS.indexOf(chooseBand(viewer, position)) + 1] ?? "" });
  };
  /** @type {Record<string, (event: KeyboardEvent) => void>} */
  const actions = {
    arrowup: followArrow(0, 1, 1),
    arrowdown: followArrow(0, -1, -1),
    arrowleft: followArrow(1, 0, -1),
    arrowright: followArrow(-1, 0, 1),
    pageup: step(10),
    pagedown: step(-10),
    "+": () => viewer.navigator.zoomBy(1.25),
    "=": () => viewer.navigator.zoomBy(1.25),
    "-": () => viewer.navigator.zoomBy(0.8),
    0: () => viewer.navigator.fit(),
    p: () => viewer.showNextPlane(),
    w: () => viewer.showWorstSlice(),
    b: showNextBand,
    e: () => viewer.isIn3d && viewer.orbitBar.toggleErrorsOnly(),
    m: () => viewer.scene.lesson || viewer.showNextMode(),
    c: () => viewer.change({ showsOutlines: !state.showsOutlines }),
    h: () => viewer.change({ showsOverlays: !viewer.state.showsOverlays }),
    ",": () => viewer.objectControls.step(-1),
    ".": () => viewer.objectControls.step(1),
    escape: () => {
      if (state.enlarged === null) viewer.objectControls.choose(null);
      viewer.change({ enlarged: null, focus: null });
    },
  };
  for (let digit = 1; digit <= 9; digit++) actions[digit] = () => viewer.toggleEnlarged(digit - 1);
  const answer = (/** @type {KeyboardEvent} */ event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const action = actions[event.key.toLowerCase()];
    // In triage the hands stay on the keys, so slices need no focus.
    const isTriage = Boolean(viewer.scene.row);
    // A slider keeps the focus after a drag. It needs the arrows, but no letter.
    const isForControl =
      target.matches(`${TYPING}, select`) || (target.matches("input") && event.key.length > 1);
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || isForControl;
    const isMeant =
      viewer.root.isConnected &&
      ((viewer.pointer && !host.hasOwnKeys) ||
        viewer.root.contains(target) ||
        (isTriage && viewer.space.isVolume && target === document.body));
    if (!action || !isMeant || isTaken) return;
    if (event.key !== "Escape") event.preventDefault(); // which also closes a menu
    action(event);
  };
  document.addEventListener("keydown", answer, { signal });
}
