/** From a slice's voxels to a canvas's pixels, at true aspect. */

/** @import {Extent, Patch, Plane, Space} from "./types.js" */
import { clamp } from "./numbers.js";

/** @typedef {{zoom: number, centre: number[]}} View zoom 1 shows the whole slice */

const WHOLE_PATCH_LIMIT = 2100 ** 2;
const TILE = 32;
const EDGES = [
  { x: 0, y: -1 },
  { x: 1, y: 0 },
  { x: 0, y: 1 },
  { x: -1, y: 0 },
];

export class Camera {
  /** @param {Space} space @param {Plane} plane @param {View} view @param {number} width @param {number} height */
  constructor(space, plane, view, width, height, ratio = 1, name = "panel") {
    const scale = fitScale(space.shape, space, plane, width, height) * view.zoom;
    /** What is cut for one camera is kept apart from what is cut for another. */
    this.name = name;
    this.plane = plane;
    this.letters = [...plane.letters].map((letter, edge) => ({ letter, ...EDGES[edge] }));
    this.width = width;
    this.height = height;
    /** Device pixels per CSS pixel. */
    this.ratio = ratio;
    /** Device pixels per unit of length. */
    this.scale = scale;
    /** Device pixels per voxel; negative where the axis is flipped. */
    this.dx = scale * space.spacing[plane.right] * (plane.flipRight ? -1 : 1);
    this.dy = scale * space.spacing[plane.down] * (plane.flipDown ? -1 : 1);
    this.x0 = width / 2 - view.centre[plane.right] * this.dx;
    this.y0 = height / 2 - view.centre[plane.down] * this.dy;
    /** The voxel under each column and row of the canvas, or -1 outside the picture. */
    this.columns = findVoxelsUnder(width, this.x0, this.dx, space.shape[plane.right]);
    this.rows = findVoxelsUnder(height, this.y0, this.dy, space.shape[plane.down]);
    this.voxelSize = Math.min(Math.abs(this.dx), Math.abs(this.dy));
  }

  /** @param {number[]} place in voxels, on all three axes */
  project(place) {
    const { right, down } = this.plane;
    return [this.x0 + place[right] * this.dx, this.y0 + place[down] * this.dy];
  }

  /** @param {number} x @param {number} y @returns {[number, number]} */
  toSlice(x, y) {
    return [(x - this.x0) / this.dx, (y - this.y0) / this.dy];
  }

  /** A patch as it is, or for a huge one only what is in view, no finer than the screen. @param {Patch} patch @returns {Patch} */
  makeAffordable(patch, margin = 0, limit = WHOLE_PATCH_LIMIT) {
    if (patch.width * patch.height <= limit) return patch;
    const isHuge = patch.width * patch.height > WHOLE_PATCH_LIMIT;
    const step = isHuge ? 2 ** Math.max(0, Math.floor(-Math.log2(this.voxelSize))) : 1;
    const corners = [this.toSlice(0, 0), this.toSlice(this.width, this.height)];
    const [[x, width], [y, height]] = [
      [patch.x, patch.width],
      [patch.y, patch.height],
    ].map(([start, length], axis) => {
      const ends = corners.map((corner) => corner[axis]);
      const tile = TILE * step; // whole tiles, so that a small pan reuses the patch
      const low = clamp(
        Math.floor((Math.min(...ends) - margin) / tile) * tile,
        start,
        start + length - 1,
      );
      const high = clamp(
        Math.ceil((Math.max(...ends) + margin) / tile) * tile,
        low + 1,
        start + length,
      );
      return [low, Math.ceil((high - low) / step)];
    });
    return { x, y, width, height, step };
  }
}

/** The view that frames a structure with room around it. @param {Extent} structure @param {Space} space @param {Plane} plane @param {number} width @param {number} height @returns {View} */
export function frameExtent(structure, space, plane, width, height) {
  const { shape, spacing } = space;
  const whole = fitScale(shape, space, plane, width, height);
  const least = 48 * Math.min(spacing[plane.down], spacing[plane.right]);
  const wanted = structure.shape.map((length, axis) =>
    Math.max(length * 1.3, least / spacing[axis]),
  );
  const isEmpty = structure.shape.includes(0);
  const zoom = isEmpty ? 1 : Math.max(1, fitScale(wanted, space, plane, width, height) / whole);
  const centre = structure.origin.map((start, axis) => start + structure.shape[axis] / 2);
  for (const [axis, pixels] of [
    [plane.right, width],
    [plane.down, height],
  ]) {
    const half = Math.min(shape[axis], pixels / (whole * zoom * spacing[axis])) / 2;
    centre[axis] = clamp(centre[axis], half, shape[axis] - half);
  }
  return { zoom, centre };
}

/** @param {number[]} shape @param {Space} space @param {Plane} plane @param {number} width @param {number} height */
function fitScale(shape, { spacing }, { down, right }, width, height) {
  // A little short of the edge, so that a boundary along the frame shows.
  return (
    0.98 * Math.min(width / (shape[right] * spacing[right]), height / (shape[down] * spacing[down]))
  );
}

/** @param {number} pixels @param {number} start @param {number} step @param {number} length */
function findVoxelsUnder(pixels, start, step, length) {
  const voxels = new Int32Array(pixels);
  for (let pixel = 0; pixel < pixels; pixel++) {
    const voxel = Math.floor((pixel + 0.5 - start) / step);
    voxels[pixel] = voxel >= 0 && voxel < length ? voxel : -1;
  }
  return voxels;
}

/** For each screen column or row, its sample in a patch, or -1. @param {Int32Array} voxels @param {number} start @param {number} length @param {number} step */
export function findSamplesUnder(voxels, start, length, step) {
  return voxels.map((voxel) => {
    const sample = Math.floor((voxel - start) / step);
    return voxel >= 0 && sample >= 0 && sample < length ? sample : -1;
  });
}
