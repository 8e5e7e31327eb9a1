/** One mask as it is, with the case's other labels around it. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Headline, Overlap} from "./types.js" */
import { parseColour, packColour } from "./overlay.js";
import { cut, makePatch } from "./slicing.js";

/** For a panel that has no score. @param {string} title @param {string} fraction @returns {Headline} */
export function makeHeadline(title, fraction) {
  return { title, value: "", fraction, detail: "", warning: "" };
}

/** @param {CanvasRenderingContext2D} context @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {Overlap} overlap @param {number} side */
export function drawMask(context, overlay, viewer, camera, overlap, side) {
  const { frame, scene, strength } = viewer;
  if (viewer.isShown("OTHERS"))
    drawLabels(context, overlay, viewer, camera, side, 0.3, scene.label);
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

/** One mask's labels, each in its colour. @param {CanvasRenderingContext2D} context @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {number} side @param {number} opacity @param {number} [omitted] a label */
export function drawLabels(context, overlay, viewer, camera, side, opacity, omitted) {
  const { plane, index, scene, strength } = viewer;
  if (!scene.labels) return;
  const volume = viewer.store.labelVolumes[side];
  const { entries } = scene.labels;
  const colours = [
    0,
    ...entries.map(({ colour }) => packColour(parseColour(colour), opacity * strength)),
  ];
  const places = Uint32Array.from(colours, (_, place) =>
    entries[place - 1]?.label === omitted ? 0 : place,
  );
  const patch = camera.makeAffordable(makePatch(volume, plane));
  overlay.fillCodes(cut(volume, plane, index, patch, Uint16Array), camera, places);
  overlay.drawOn(context, (place) => colours[place]);
  overlay.clear(camera);
}
