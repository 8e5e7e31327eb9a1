/** What each metric counted, painted into an overlay. Each painter returns this slice's totals. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {CodedBox, Overlap, Skeleton, Surface, Totals} from "./types.js" */
import { clamp } from "./numbers.js";
import { FAINT } from "./overlay.js";
import { cut, makePatch, toVolume } from "./slicing.js";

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

/** Objects are counted whole, so a slice has no totals. @type {Painter} */
export function paintObjects(overlay, viewer, camera, _overlap, position) {
  const objects = viewer.store.getObjects(position);
  if (objects && viewer.previewedStop < 0)
    paintCodes(overlay, viewer, camera, objects, ["AGREED", "MISSED", "SPURIOUS"], position);
  return {};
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

/** @type {Painter} */
export function paintSkeletons(overlay, viewer, camera, overlap, position) {
  const { AGREED, MISSED, SPURIOUS, IGNORED } = viewer.codes;
  const bitsOf = new Uint32Array(32);
  bitsOf[IGNORED] = viewer.getBit("IGNORED");
  bitsOf[MISSED] = viewer.getBit("REFERENCE");
  bitsOf[SPURIOUS] = viewer.getBit("PREDICTION");
  bitsOf[AGREED] = bitsOf[MISSED] | bitsOf[SPURIOUS];
  overlay.fillCodes(viewer.frame.cutCodes(overlap), camera, bitsOf);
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

/** @type {Painter} */
export function paintSurfaces(overlay, viewer, camera, overlap, position) {
  const panel = viewer.scene.panels[position];
  const surface = viewer.store.getSurface(position);
  const split = panel.followsTau ? viewer.state.tau : panel.split;
  if (!surface || split === null || viewer.previewedStop >= 0) return {};
  const limit = split * viewer.scene.tau.slack;
  ["REFERENCE_BAND", "PREDICTION_BAND"].forEach((name, side) => {
    if (!panel.usesTau || !viewer.getBit(name)) return;
    overlay.fillUpTo(
      viewer.frame.measureDistances(overlap, side, limit, camera, position),
      camera,
      limit ** 2,
      viewer.getBit(name),
    );
  });
  if (viewer.scene.masks.totals[viewer.codes.IGNORED]) {
    const bitsOf = new Uint32Array(32);
    bitsOf[viewer.codes.IGNORED] = viewer.getBit("IGNORED");
    overlay.fillCodes(viewer.frame.cutCodes(overlap), camera, bitsOf);
  }
  return paintElements(overlay, viewer, camera, overlap, surface, limit, position);
}

/**
 * An element is the half of each mask edge that meets at its corner. One with no such edge faces
 * the next slice, and is a dot. Some conventions count whole boundary voxels instead.
 * @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {Overlap} overlap @param {Surface} surface @param {number} limit @param {number} position
 */
function paintElements(overlay, viewer, camera, overlap, surface, limit, position) {
  const { points, areas, distances, referenceCount, areVoxels } = surface;
  const { down, right } = viewer.plane;
  const { x0, y0, dx, dy, ratio, voxelSize } = camera;
  const { data, width, height, x: left, y: top } = viewer.frame.cutCodes(overlap);
  const [halfX, halfY] = [Math.abs(dx) / 2, Math.abs(dy) / 2];
  const shown = viewer.getShownBits();
  const showsCaps = viewer.isShown("CAPS");
  const line = Math.round(clamp(voxelSize / 2.2, ratio, 2 * ratio));
  const dot = clamp(voxelSize / 4, ratio, 3 * ratio);
  const sides = ["REFERENCE", "PREDICTION"].map((who, side) => ({
    within: viewer.codes[`${who}_WITHIN`],
    beyond: viewer.codes[`${who}_BEYOND`],
    isInside: viewer.frame.tabulateMembership(side),
    // The boundaries often coincide, so the reference's is wider, and its dots lie apart.
    thickness: side || voxelSize < 7 * ratio ? line : line + 2 * ratio,
    shift: (side - 0.5) * Math.min(voxelSize / 2, 3 * line),
  }));
  const totals = new Float64Array(32);
  for (const element of viewer.frame.listMembers(surface, position)) {
    const { within, beyond, isInside, thickness, shift } = sides[element < referenceCount ? 0 : 1];
    const code = distances[element] <= limit ? within : beyond;
    totals[code] += areas[element];
    const bit = (1 << code) & shown;
    const column = points[3 * element + right];
    const row = points[3 * element + down];
    const x = x0 + column * dx;
    const y = y0 + row * dy;
    if (areVoxels) {
      // The reference's voxels show around the prediction's.
      const size = Math.max(ratio, voxelSize * (element < referenceCount ? 1 : 0.6));
      overlay.fillBox(x + dx / 2, y + dy / 2, size, size, bit);
      continue;
    }
    if (!bit || x < -halfX || y < -halfY || x > camera.width + halfX || y > camera.height + halfY)
      continue;
    const [i, j] = [column - left, row - top];
    const place = j * width + i;
    const upLeft = i > 0 && j > 0 ? isInside[data[place - width - 1]] : 0;
    const upRight = i < width && j > 0 ? isInside[data[place - width]] : 0;
    const downLeft = i > 0 && j < height ? isInside[data[place - 1]] : 0;
    const downRight = i < width && j < height ? isInside[data[place]] : 0;
    if (upLeft && upRight && downLeft && downRight) {
      if (showsCaps) overlay.fillBox(x + shift, y + shift, dot, dot, bit);
    } else if (Math.max(halfX, halfY) < ratio) {
      overlay.fillBox(x, y, ratio, ratio, bit);
    } else {
      overlay.fillBox(x, y, thickness, thickness, bit);
      if (upLeft !== upRight) overlay.fillBox(x, y - dy / 4, thickness, halfY, bit);
      if (downLeft !== downRight) overlay.fillBox(x, y + dy / 4, thickness, halfY, bit);
      if (upLeft !== downLeft) overlay.fillBox(x - dx / 4, y, halfX, thickness, bit);
      if (upRight !== downRight) overlay.fillBox(x + dx / 4, y, halfX, thickness, bit);
    }
  }
  return totals;
}
