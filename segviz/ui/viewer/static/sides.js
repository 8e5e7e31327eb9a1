/** Pictures that Python has coded, such as two models and what changed between them. */
/** @import {Viewer} from "./viewer.js" */
/** @import {PanelView} from "./views.js" */
import { formatCount } from "./numbers.js";
import { paintCodes } from "./painters.js";
import { sculptCodes } from "./solids.js";

const BOLDER = 2.8; // a mask that stands alone needs more than a tint

/** @param {Viewer} viewer @returns {PanelView[]} */
export function listSideViews(viewer) {
  const { scene, store, frame } = viewer;
  const panels = scene.sides?.panels ?? [];
  /** @param {number} position */
  const getPicture = (position) => {
    const { sides } = store;
    if (!sides) return null;
    const size = sides.shape[0] * sides.shape[1] * sides.shape[2];
    return frame.keep(`side ${position}`, [sides], () => ({
      ...sides,
      codes: sides.codes.subarray(position * size),
    }));
  };
  return panels.map((panel, position) => ({
    ...panel,
    switches: [],
    countedIn: scene.masks.countedIn,
    format: formatCount,
    sculpt(projection, overlap) {
      const picture = getPicture(position);
      return picture
        ? sculptCodes(viewer, projection, overlap, picture, panel.counted, position)
        : [];
    },
    draw(context, overlay, camera) {
      const picture = getPicture(position);
      if (!picture) return {};
      const counts = paintCodes(overlay, viewer, camera, picture, panel.counted, position);
      const isMask = panel.counted.some((name) => ["REFERENCE", "PREDICTION"].includes(name));
      overlay.drawOn(context, viewer.mix(isMask ? BOLDER : 1));
      return counts;
    },
  }));
}
