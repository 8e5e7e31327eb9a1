/**
 * From a volume's voxels to a canvas's pixels, seen from any side and without perspective.
 * The world's axes point to the patient's right, front and head.
 */

/** @import {Extent, Space} from "./types.js" */

/**
 * @typedef {object} Turn
 * @property {number} azimuth in degrees, from the front towards the patient's left
 * @property {number} elevation in degrees, towards the head
 * @property {number} zoom 1 shows the whole structure
 * @property {?number[]} centre in voxels, or else the structure's
 */

const LETTERS = ["RL", "AP", "SI"];
const FILL = 0.88;
const LEAST_VOXELS = 24;

export class Projection {
  /**
   * @param {Space} space @param {Extent} structure @param {Turn} turn
   * @param {number} cut the share of the structure's depth that is cut away in front
   * @param {number} width @param {number} height @param {number} ratio device pixels per CSS pixel
   */
  constructor(space, structure, turn, cut, width, height, ratio) {
    this.width = width;
    this.height = height;
    this.ratio = ratio;
    this.basis = makeBasis(turn);
    this.centre =
      turn.centre ?? structure.origin.map((start, axis) => start + structure.shape[axis] / 2);
    /** Device pixels per unit of length. */
    this.scale = turn.zoom * fitScale(space, structure, width, height);
    /** How far one voxel along each axis moves a point: to the right, down, and away. */
    this.rows = this.basis.map((way) =>
      space.worldSteps.map((step) => this.scale * dot(way, step)),
    );
    this.inverse = invert(this.rows);
    this.voxelSize = this.scale * Math.min(...space.spacing);
    const ends = [0, 1].map((sign) =>
      structure.origin.map(
        (start, axis) => start + (this.rows[2][axis] > 0 ? sign : 1 - sign) * structure.shape[axis],
      ),
    );
    this.nearest = this.project(ends[0])[2];
    this.farthest = this.project(ends[1])[2];
    /** Whatever is nearer than this depth is not drawn. */
    this.cutDepth = cut ? this.nearest + cut * (this.farthest - this.nearest) : -Infinity;
    /** Which way each anatomical direction points on the screen. */
    this.letters = space.planes[0].letters ? listLetters(this.basis) : [];
  }

  /** @param {number[]} place in voxels @returns {number[]} x, y and depth, in device pixels */
  project(place) {
    const offset = place.map((value, axis) => value - this.centre[axis]);
    const [x, y, depth] = this.rows.map((row) => dot(row, offset));
    return [x + this.width / 2, y + this.height / 2, depth];
  }

  /** @param {number} x @param {number} y @param {number} depth @returns {number[]} in voxels */
  unproject(x, y, depth) {
    const offset = [x - this.width / 2, y - this.height / 2, depth];
    return this.inverse.map((row, axis) => this.centre[axis] + dot(row, offset));
  }
}

/** The world's directions that point to the right, down and away on the screen. @param {Pick<Turn, "azimuth" | "elevation">} turn */
export function makeBasis({ azimuth, elevation }) {
  const [around, above] = [azimuth, elevation].map((degrees) => (degrees * Math.PI) / 180);
  const right = [-Math.cos(around), -Math.sin(around), 0];
  const level = Math.cos(above);
  const away = [Math.sin(around) * level, -Math.cos(around) * level, -Math.sin(above)];
  return [right, cross(away, right), away];
}

/** The scale at which an extent fits from the front and from the side, so that it does not pulse as it turns. @param {Space} space @param {Extent} extent @param {number} width @param {number} height */
export function fitScale({ worldSteps, spacing }, { shape }, width, height) {
  const [across, deep, tall] = [0, 1, 2].map((way) =>
    worldSteps.reduce(
      (length, step, axis) => length + Math.abs(step[way]) * shape[axis],
      2 * Math.max(...spacing),
    ),
  );
  const least = LEAST_VOXELS * Math.min(...spacing);
  return (
    FILL * Math.min(width / Math.max(across, deep, least), height / Math.max(tall, deep, least))
  );
}

/** @param {number[][]} basis */
function listLetters([right, down]) {
  return LETTERS.flatMap((pair, way) =>
    [1, -1].map((sign, end) => ({ letter: pair[end], x: sign * right[way], y: sign * down[way] })),
  ).filter(({ x, y }) => Math.hypot(x, y) > 0.72);
}

/** @param {number[]} a @param {number[]} b */
export function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @param {number[]} a @param {number[]} b */
function cross(a, b) {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** @param {number[][]} rows of a 3 × 3 matrix */
export function invert([a, b, c]) {
  const columns = [cross(b, c), cross(c, a), cross(a, b)];
  const determinant = dot(a, columns[0]);
  return [0, 1, 2].map((row) => columns.map((column) => column[row] / determinant));
}
