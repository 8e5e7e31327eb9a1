/** Pictures that Python has coded, such as two models and what changed between them. */
/** @import {Viewer} from "./viewer.js" */
/** @import {PanelView} from "./views.js" */
import { count } from "./numbers.js";
import { cut, patchOf, volumeOf } from "./slicing.js";

const BOLDER = 2.8; // a mask that stands alone needs more than a tint

/** @param {Viewer} viewer @returns {PanelView[]} */
export function sideViews(viewer) {
  const { scene, store, frame, plane, index, codes } = viewer;
  return (scene.sides?.panels ?? []).map((panel, place) => ({
    ...panel,
    switches: [],
    unit: scene.overlap.unit,
    format: count,
    draw(context, overlay, camera) {
      const { sides } = store;
      if (!sides) return {};
      const { section, counts, filled } = frame.keep(`side ${place}`, [sides, plane, index], () => {
        const volume = volumeOf({
          ...sides,
          codes: sides.codes.subarray((place * sides.codes.length) / 3),
        });
        const section = cut(volume, plane, index, patchOf(sides, plane));
        const counts = new Uint32Array(32);
        /** @type {number[]} */
        const places = [];
        section.data.forEach((code, i) => {
          counts[code]++;
          if (code > codes.AGREED) places.push(i);
        });
        return { section, counts, filled: Uint32Array.from(places) };
      });
      const bitsOf = new Uint32Array(32);
      for (const name of panel.counted) bitsOf[codes[name]] = viewer.bit(name);
      overlay.fillCodes(section, camera, bitsOf);
      if (camera.voxelSize < 1) overlay.keepVisible(section, filled, camera, bitsOf);
      const isMask = panel.counted.some((name) => ["REFERENCE", "PREDICTION"].includes(name));
      overlay.drawOn(context, viewer.mix(isMask ? BOLDER : 1));
      return counts;
    },
  }));
}
