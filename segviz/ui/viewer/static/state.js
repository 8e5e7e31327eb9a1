/** All that the user can set in the viewer. */

/** @import {View} from "./camera.js" */
/** @import {Ruler, Target} from "./types.js" */
/** @import {MODES} from "./views.js" */
import { FROM_THE_FRONT } from "./orbit.js";

/** @typedef {{target: Target, ruler?: Ruler, trace?: number[][]}} Focus a place, and what marks it */

export const USUAL_OPACITY = 0.8;

export function makeState() {
  return {
    plane: 0,
    position: [0, 0, 0],
    /** Until the user zooms or pans, the view follows the structure. @type {?View} */
    view: null,
    /** Until the user chooses, trees are shown in 3D and all else in slices. @type {?boolean} */
    wants3d: null,
    turn: FROM_THE_FRONT,
    /** The share of the structure's depth that is cut away in the 3D view. */
    cut: 0,
    isMoving: false,
    showsDistance: false,
    /** Until the user chooses, each panel shows the tau-band that Python chose. @type {?string} */
    band: null,
    /** @type {?number} */
    enlarged: null,
    mode: /** @type {keyof typeof MODES} */ ("metrics"),
    /** @type {Set<string>} */
    hidden: new Set(["CAPS", "PARTNERS"]),
    /** @type {Set<string>} */
    hiddenIn3d: new Set(),
    opacity: USUAL_OPACITY,
    showsOverlays: true,
    showsOutlines: false,
    showsImage: true,
    smoothsImage: true,
    inColour: false,
    dimsImage: true,
    window: [0, 1],
    /** @type {?number} */
    tau: null,
    isTauShared: true,
    /** A threshold for matching objects that is being tried. @type {?number} */
    iou: null,
    showsCurve: false,
    threshold: 0.5,
    /** What was last flown to. @type {?Focus} */
    focus: null,
  };
}
