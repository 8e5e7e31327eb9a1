/** Cutting slices out of volumes and scattered points. Pure functions. */

/** @import {CodedBox, Extent, Patch, Plane, Section, Volume} from "./types.js" */

/** @param {CodedBox} coded @returns {Volume} */
export function toVolume({ origin, shape, codes }) {
  const size = shape[1] * shape[2];
  return { origin, shape, channels: 1, getSheet: (z) => codes.subarray(z * size, (z + 1) * size) };
}

/** All that an extent covers of a plane. @param {Extent} extent @param {Plane} plane @returns {Patch} */
export function makePatch({ origin, shape }, { down, right }, marginX = 0, marginY = 0) {
  return {
    x: origin[right] - marginX,
    y: origin[down] - marginY,
    width: shape[right] + 2 * marginX,
    height: shape[down] + 2 * marginY,
    step: 1,
  };
}

/**
 * A patch of one slice. What lies outside the volume, or has not arrived, is `fill`.
 * @param {Volume} volume
 * @param {Plane} plane
 * @param {number} index
 * @param {Patch} patch
 * @param {any} [Type] the kind of typed array to return
 * @returns {Section}
 */
export function cut(volume, plane, index, patch, Type = Uint8Array, fill = 0) {
  const { origin, shape, channels } = volume;
  const { normal, down, right } = plane;
  const { width, height, step } = patch;
  const data = new Type(width * height * channels);
  if (fill !== 0) data.fill(fill);
  const at = [0, 0, 0];
  at[normal] = index - origin[normal];
  if (at[normal] < 0 || at[normal] >= shape[normal]) return { ...patch, data };

  // Walk in lines that stay within one sheet: rows, unless the first axis runs to the right.
  const [outer, inner] = right === 0 ? [right, down] : [down, right];
  const starts = { [right]: patch.x - origin[right], [down]: patch.y - origin[down] };
  const counts = { [right]: width, [down]: height };
  const targetSteps = { [right]: channels, [down]: width * channels };
  const first = Math.max(0, Math.ceil(-starts[inner] / step));
  const last = Math.min(counts[inner], Math.ceil((shape[inner] - starts[inner]) / step));
  const sourceStep = (inner === 1 ? shape[2] : 1) * step * channels;
  const targetStep = targetSteps[inner];
  at[inner] = starts[inner] + first * step;
  for (let line = 0; line < counts[outer] && first < last; line++) {
    at[outer] = starts[outer] + line * step;
    const sheet = at[outer] >= 0 && at[outer] < shape[outer] && volume.getSheet(at[0]);
    if (!sheet) continue;
    let source = (at[1] * shape[2] + at[2]) * channels;
    let target = line * targetSteps[outer] + first * targetStep;
    if (sourceStep === channels && targetStep === channels) {
      data.set(sheet.subarray(source, source + (last - first) * channels), target);
      continue;
    }
    for (let i = first; i < last; i++, source += sourceStep, target += targetStep) {
      for (let channel = 0; channel < channels; channel++)
        data[target + channel] = sheet[source + channel];
    }
  }
  return { ...patch, data };
}

/** The channels of one voxel, or nothing. @param {Volume} volume @param {number[]} voxel */
export function readVoxel(volume, voxel) {
  const { origin, shape, channels } = volume;
  const [z, y, x] = voxel.map((index, axis) => index - origin[axis]);
  if ([z, y, x].some((index, axis) => index < 0 || index >= shape[axis])) return undefined;
  const start = (y * shape[2] + x) * channels;
  return volume.getSheet(z)?.subarray(start, start + channels);
}

/**
 * Sort points by slice once, to find those of any slice at no cost.
 * @param {Int32Array} slices three per point
 * @param {number} axis
 * @param {number} length
 * @returns {(index: number) => Uint32Array}
 */
export function indexBySlice(slices, axis, length) {
  const starts = new Uint32Array(length + 1);
  for (let i = axis; i < slices.length; i += 3) starts[slices[i] + 1]++;
  for (let slice = 0; slice < length; slice++) starts[slice + 1] += starts[slice];
  const next = starts.slice();
  const order = new Uint32Array(slices.length / 3);
  for (let point = 0; point < order.length; point++)
    order[next[slices[3 * point + axis]]++] = point;
  return (index) => order.subarray(starts[index], starts[index + 1]);
}
