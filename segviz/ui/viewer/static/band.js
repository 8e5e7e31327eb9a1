/**
 * The tau-band, a guide for the eye: how far each voxel centre of a slice is from a mask's faces,
 * in all three axes. `viz.overlays.band` draws the same band for figures.
 */

/** @import {Patch, Plane, Section, Space, Volume} from "./types.js" */
import { clamp } from "./numbers.js";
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
export function measureSquaredDistances(volume, isInside, space, plane, index, patch, reach) {
  const { width, height, step } = patch;
  const inside = cut(volume, plane, index, patch).data;
  for (let i = 0; i < inside.length; i++) inside[i] = isInside[inside[i]];
  const field = new Float32Array(width * height).fill(Infinity);
  const thickness = space.spacing[plane.normal];
  const farthest = space.isVolume
    ? Math.min(reach / thickness + 0.5, space.shape[plane.normal])
    : 0;
  for (let away = Math.floor(farthest); away >= 1; away--) {
    for (const other of [index - away, index + away]) {
      const squared = ((away - 0.5) * thickness) ** 2;
      markChanges(field, inside, cut(volume, plane, other, patch).data, isInside, squared);
    }
  }
  const sweep = makeSweeper(field, inside, Math.max(width, height), reach ** 2);
  for (let x = 0; x < width; x++) sweep(x, width, height, space.spacing[plane.down] * step);
  for (let y = 0; y < height; y++) sweep(y * width, 1, width, space.spacing[plane.right] * step);
  return { ...patch, data: field };
}

/** @param {Float32Array} field @param {ArrayLike<number>} inside @param {ArrayLike<number>} codes of another slice @param {Uint8Array} isInside @param {number} squared */
function markChanges(field, inside, codes, isInside, squared) {
  for (let i = 0, length = field.length; i < length; i++)
    if (isInside[codes[i]] !== inside[i]) field[i] = squared;
}

/**
 * Spread distances along one line, as the lower envelope of parabolas that stand on the edges
 * between voxels. An edge at which the mask begins or ends is itself boundary.
 * @param {Float32Array} field
 * @param {ArrayLike<number>} inside
 * @param {number} longest
 * @param {number} ceiling
 */
function makeSweeper(field, inside, longest, ceiling) {
  const edges = new Int32Array(longest);
  const heights = new Float64Array(longest);
  const starts = new Float64Array(longest);
  /** @param {number} first @param {number} stride @param {number} length @param {number} size */
  return (first, stride, length, size) => {
    const weight = size * size;
    let top = -1;
    for (let edge = 1, i = first + stride; edge < length; edge++, i += stride) {
      let squared = 0;
      if (inside[i] === inside[i - stride]) {
        if (field[i] > ceiling && field[i - stride] > ceiling) continue;
        squared = Math.min(field[i], field[i - stride]);
      }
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
    // Each parabola rules up to the start of the next, and matters only within reach.
    const reach = Math.sqrt(ceiling) / size + 1;
    for (let k = 0; k <= top; k++) {
      const from = Math.ceil(clamp(Math.max(starts[k] - 0.5, edges[k] - reach), 0, length)) | 0;
      const to =
        Math.floor(
          clamp(Math.min(k < top ? starts[k + 1] - 0.5 : length, edges[k] + reach), -1, length - 1),
        ) | 0;
      for (let x = from, i = first + from * stride; x <= to; x++, i += stride) {
        const gap = x + 0.5 - edges[k];
        const squared = (gap * gap + heights[k]) * weight;
        if (squared < field[i]) field[i] = squared;
      }
    }
  };
}
