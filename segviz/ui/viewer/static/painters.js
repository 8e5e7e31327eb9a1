/** What each metric counted, painted into an overlay. Each painter returns this slice's totals. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {CodedBox, Overlap, Skeleton, Totals} from "./types.js" */
import { FAINT } from "./overlay.js";
import { cut, makePatch, toVolume } from "./slicing.js";

const FAINT_MASKS = 0.36;

/** @typedef {(overlay: Overlay, viewer: Viewer, camera: Camera, overlap: Overlap, position: number) => Totals} Painter */

/** @type {Painter} */
export function paintOverlap(overlay, viewer, camera, overlap) {
  const bitsOf = new Uint32Array(32);
  for (const name of ["IGNORED", "AGREED", "MISSED", "SPURIOUS"])
    bitsOf[viewer.codes[name]] = viewer.getBit(name);
  const section = viewer.frame.cutCodes(overlap);
  const { counts, errors } = viewer.frame.countCodes(overlap);
  overlay.fillCodes(section, camera, bitsOf);
  if (camera.voxelSize < 1) overlay.keepVisible(section, errors, camera, bitsOf);
  return counts;
}

/**
 * A picture that Python has coded voxel by voxel.
 * @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {CodedBox} picture
 * @param {string[]} categories @param {number} position
 */
export function paintCodes(overlay, viewer, camera, picture, categories, position) {
  const { frame, plane, index, codes } = viewer;
  const { section, counts, errors } = frame.keep(
    `coded ${position}`,
    [picture, plane, index],
    () => {
      const section = cut(toVolume(picture), plane, index, makePatch(picture, plane));
      const counts = new Uint32Array(32);
      /** @type {number[]} */
      const places = [];
      section.data.forEach((code, i) => {
        counts[code]++;
        if (code > codes.AGREED) places.push(i);
      });
      return { section, counts, errors: Uint32Array.from(places) };
    },
  );
  const bitsOf = new Uint32Array(32);
  for (const name of categories) bitsOf[codes[name]] = viewer.getBit(name);
  overlay.fillCodes(section, camera, bitsOf);
  if (camera.voxelSize < 1) overlay.keepVisible(section, errors, camera, bitsOf);
  return counts;
}

/** The overlap, as a tint under the skeletons. @param {CanvasRenderingContext2D} context @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {Overlap} overlap */
export function drawFaintMasks(context, overlay, viewer, camera, overlap) {
  const bitsOf = new Uint32Array(32);
  for (const name of ["IGNORED", "AGREED", "MISSED", "SPURIOUS"])
    bitsOf[viewer.codes[name]] = 1 << viewer.codes[name];
  overlay.fillCodes(viewer.frame.cutCodes(overlap), camera, bitsOf);
  overlay.drawOn(context, viewer.mix(FAINT_MASKS));
  overlay.clear(camera);
}

/** @type {Painter} */
export function paintSkeletons(overlay, viewer, camera, _overlap, position) {
  const skeleton = viewer.store.getSkeleton(position);
  if (!skeleton || viewer.previewedStop >= 0) return {};
  return paintCentrelines(overlay, viewer, camera, skeleton, position);
}

/** @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {Skeleton} skeleton @param {number} position */
function paintCentrelines(overlay, viewer, camera, skeleton, position) {
  const { points, codes } = skeleton;
  const { down, right } = viewer.plane;
  const { x0, y0, dx, dy, ratio } = camera;
  const isVolume = viewer.space.isVolume;
  const shown = viewer.getShownBits();
  const predicted = viewer.getBit("PREDICTION_COVERED") | viewer.getBit("PREDICTION_UNCOVERED");
  /** @param {number} point @param {number} least @param {number} extra @param {number} [keep] */
  const mark = (point, least, extra, keep) => {
    const bit = (1 << codes[point]) & shown;
    if (!bit) return;
    // Where both skeletons share a voxel, the reference's shows around the prediction's.
    const size = bit & predicted && camera.voxelSize >= 5 ? 0.6 : 1;
    const x = x0 + (points[3 * point + right] + 0.5) * dx;
    const y = y0 + (points[3 * point + down] + 0.5) * dy;
    overlay.fillBox(
      x,
      y,
      Math.max(least, Math.abs(dx) * size),
      Math.max(least, Math.abs(dy) * size),
      bit | extra,
      keep,
    );
  };
  const members = viewer.frame.listMembers(skeleton, position);
  const least = ratio * (isVolume ? 3 : 1.2);
  if (isVolume && viewer.isShown("ELSEWHERE")) {
    const { section, firsts } = viewer.frame.projectSkeletons(skeleton, position);
    const shift = viewer.codes.REFERENCE_COVERED;
    const bitsOf = Uint32Array.from({ length: 16 }, (_, set) => {
      const bits = (set << shift) & shown;
      return bits ? bits | FAINT : 0;
    });
    if (camera.voxelSize >= ratio) overlay.fillCodes(section, camera, bitsOf);
    else for (const point of firsts) mark(point, ratio, FAINT);
    for (const point of members) mark(point, least, 0, 0);
  }
  const counts = new Uint32Array(32);
  for (const point of members) {
    counts[codes[point]]++;
    mark(point, least, 0);
  }
  return counts;
}
