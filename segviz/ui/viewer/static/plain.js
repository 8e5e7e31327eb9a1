/** One mask as it is, with the case's other labels around it. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Overlap} from "./types.js" */
import { parseColour, packColour } from "./overlay.js";
import { cut, makePatch } from "./slicing.js";

/** @param {CanvasRenderingContext2D} context @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {Overlap} overlap @param {number} side */
export function drawMask(context, overlay, viewer, camera, overlap, side) {
  const { plane, index, frame, scene, strength } = viewer;
  const labelVolume = viewer.store.labelVolumes[side];
  if (scene.labels && viewer.isShown("OTHERS")) {
    const { entries } = scene.labels;
    const colours = [
      0,
      ...entries.map(({ colour }) => packColour(parseColour(colour), 0.3 * strength)),
    ];
    const places = Uint32Array.from(colours, (_, place) =>
      entries[place - 1]?.label === scene.label ? 0 : place,
    );
    overlay.fillCodes(
      cut(
        labelVolume,
        plane,
        index,
        camera.makeAffordable(makePatch(labelVolume, plane)),
        Uint16Array,
      ),
      camera,
      places,
    );
    overlay.drawOn(context, (place) => colours[place]);
    overlay.clear(camera);
  }
  const name = side ? "PREDICTION" : "REFERENCE";
  const bitsOf = Uint32Array.from(
    frame.tabulateMembership(side),
    (isInside) => isInside && viewer.getBit(name),
  );
  overlay.fillCodes(frame.cutCodes(overlap), camera, bitsOf);
  if (camera.voxelSize < 1)
    overlay.keepVisible(frame.cutCodes(overlap), frame.countCodes(overlap).errors, camera, bitsOf);
  const colour = packColour(parseColour(scene.categories[name].colour), 0.7 * strength);
  overlay.drawOn(context, (bits) => bits && colour);
}
