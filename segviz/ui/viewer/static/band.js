/**
 * The tau-band, a guide for the eye: how far each voxel centre of a slice is from a mask's faces,
 * in all three axes. `viz.overlays.band` draws the same band for figures.
 */

/** @import {Patch, Plane, Section, Space, Volume} from "./types.js" */
import { cut } from "./slicing.js";

/**
 * @param {Volume} volume of category codes
 * @param {Uint8Array} isInside by code
 * @param {Space} space
 * @param {Plane} plane
 * @param {number} index
 * @param {Patch} patch
 * @param {number} reach distances beyond it may come out too large
 * @returns {Section} squared distances
 */
export function squaredDistances(volume, isInside, space, plane, index, patch, reach) {
  const { width, height, step } = patch;
  const inside = cut(volume, plane, index, patch).data;
  for (let i = 0; i < inside.length; i++) inside[i] = isInside[inside[i]];
  const field = new Float32Array(width * height).fill(Infinity);
  const thickness = space.spacing[plane.normal];
  const farthest = space.isVolume
    ? Math.min(reach / thickness + 0.5, space.shape[plane.normal])
    : 0;
  for (let away = Math.floor(farthest); away >= 1; away--) {
    const squared = ((away - 0.5) * thickness) ** 2;
    for (const other of [index - away, index + away]) {
      const { data } = cut(volume, plane, other, patch);
      for (let i = 0; i < field.length; i++)
        if (isInside[data[i]] !== inside[i]) field[i] = squared;
    }
  }
  const sweep = sweeper(field, inside, Math.max(width, height), reach ** 2);
  for (let x = 0; x < width; x++) sweep(x, width, height, space.spacing[plane.down] * step);
  for (let y = 0; y < height; y++) sweep(y * width, 1, width, space.spacing[plane.right] * step);
  return { ...patch, data: field };
}

/**
 * Spread distances along one line, as the lower envelope of parabolas that stand on the edges
 * between voxels. An edge at which the mask begins or ends is itself boundary.
 * @param {Float32Array} field
 * @param {ArrayLike<number>} inside
 * @param {number} longest
 * @param {number} ceiling
 */
function sweeper(field, inside, longest, ceiling) {
  const edges = new Int32Array(longest);
  const heights = new Float64Array(longest);
  const starts = new Float64Array(longest);
  /** @param {number} first @param {number} stride @param {number} length @param {number} size */
  return (first, stride, length, size) => {
    const weight = size * size;
    let top = -1;
    for (let edge = 1, i = first + stride; edge < length; edge++, i += stride) {
      const squared = inside[i] === inside[i - stride] ? Math.min(field[i], field[i - stride]) : 0;
      if (squared > ceiling) continue;
      const height = squared / weight;
      let start = -Infinity;
      for (; top >= 0; top--) {
        const before = edges[top];
        start = (height + edge * edge - heights[top] - before * before) / (2 * (edge - before));
        if (start > starts[top]) break;
      }
      top++;
      edges[top] = edge;
      heights[top] = height;
      starts[top] = top ? start : -Infinity;
    }
    for (let x = 0, i = first, k = 0; top >= 0 && x < length; x++, i += stride) {
      while (k < top && starts[k + 1] < x + 0.5) k++;
      const squared = ((x + 0.5 - edges[k]) ** 2 + heights[k]) * weight;
      if (squared < field[i]) field[i] = squared;
    }
  };
}
