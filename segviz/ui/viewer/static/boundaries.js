/** Surface elements on a slice, over the tau-band of the other mask. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Painter} from "./painters.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Overlap, Surface} from "./types.js" */
import { clamp, formatShort } from "./numbers.js";

export const BANDS = ["REFERENCE_BAND", "PREDICTION_BAND"];

/** The one band that a panel shows, or "" for both boundaries and no band. @param {Viewer} viewer @param {number} position */
export function chooseBand({ scene, state }, position) {
  const { band } = scene.panels[position];
  return band ? (state.band ?? band) : "";
}

/** The distance at which a panel's surfaces change colour, if it has one yet. @param {Viewer} viewer @param {number} position */
export function findSplit({ scene, state }, position) {
  const panel = scene.panels[position];
  const split = panel.followsTau ? state.tau : panel.split;
  return split === null ? null : split * scene.tau.slack;
}

/** The elements that a panel draws on this slice. @param {Viewer} viewer @param {Surface} surface @param {number} position */
export function listDrawnElements(viewer, surface, position) {
  const side = BANDS.indexOf(chooseBand(viewer, position));
  return viewer.frame
    .listMembers(surface, position)
    .filter((element) => (element < surface.referenceCount ? 0 : 1) !== side);
}

/** @param {Surface} surface @param {number} element @param {string} unit */
export function describeElement({ referenceCount, distances }, element, unit) {
  const whose = element < referenceCount ? "reference" : "predicted";
  const off = Number.isFinite(distances[element])
    ? `${formatShort(distances[element], 3)} ${unit} off`
    : "with no counterpart";
  return `${whose} boundary ${off}`;
}

/** @type {Painter} */
export function paintSurfaces(overlay, viewer, camera, overlap, position) {
  const surface = viewer.store.getSurface(position);
  const limit = findSplit(viewer, position);
  if (!surface || limit === null || viewer.previewedStop >= 0) return {};
  const band = chooseBand(viewer, position);
  if (band) {
    const side = BANDS.indexOf(band);
    const distances = viewer.frame.measureDistances(overlap, side, limit, camera, position);
    overlay.fillUpTo(distances, camera, limit ** 2, viewer.getBit(band));
  }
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
  const band = chooseBand(viewer, position);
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
    isDrawn: band !== BANDS[side],
    isInside: viewer.frame.tabulateMembership(side),
    // Two boundaries often coincide, so the reference's is wider, and its dots lie apart.
    usual: band || side || voxelSize < 7 * ratio ? line : line + 2 * ratio,
    shift: band ? 0 : (side - 0.5) * Math.min(voxelSize / 2, 3 * line),
  }));
  const bolder = voxelSize < 2 * ratio ? 0 : 2 * ratio;
  const totals = new Float64Array(32);
  for (const element of viewer.frame.listMembers(surface, position)) {
    const { within, beyond, isDrawn, isInside, usual, shift } =
      sides[element < referenceCount ? 0 : 1];
    const code = distances[element] <= limit ? within : beyond;
    totals[code] += areas[element];
    if (!isDrawn) continue;
    const bit = (1 << code) & shown;
    const extra = code === beyond ? bolder : 0;
    const thickness = usual + extra;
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
      if (showsCaps || code === beyond)
        overlay.fillBox(x + shift, y + shift, dot + extra / 2, dot + extra / 2, bit);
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
