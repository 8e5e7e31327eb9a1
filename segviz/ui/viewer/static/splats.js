/**
 * Drawing a cloud without a graphics card. Without perspective every voxel has the same outline,
 * so one stamp is pressed into a depth buffer at each point.
 */

/** @import {Cloud} from "./cloud.js" */
/** @import {Projection} from "./projection.js" */
/** @import {CodedBox} from "./types.js" */
import { ALL_FACES } from "./cloud.js";
import { dot } from "./projection.js";

export const EMPTY = -1;
const LIGHT = [-0.33, -0.42, -0.845]; // to the right, down and away, on the screen
const [AMBIENT, FLAT, FOG, CREASE] = [0.52, 0.9, 0.22, 0.65];

export class Splats {
  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.depths = new Float32Array(width * height);
    /** The nearest point under each pixel, or EMPTY. On a cut it is EMPTY minus the voxel's code. */
    this.points = new Int32Array(width * height);
    /** From 0 for black to 1 for the full colour. */
    this.shades = new Float32Array(width * height);
  }

  /**
   * @param {Cloud} cloud @param {Projection} projection
   * @param {{least?: number, isOpen?: boolean}} [options] the smallest stamp in pixels, and whether
   *   the surface has openings through which its back shows
   */
  press({ points, offset, faces }, projection, { least = 1, isOpen = false } = {}) {
    const { width, height, depths, points: nearest } = this;
    const { rows, inverse, cutDepth } = projection;
    depths.fill(Infinity);
    nearest.fill(EMPTY);
    const stamp = makeStamp(projection, least);
    const { columns, lines, lifts } = stamp;
    const jumps = columns.map((column, k) => column + lines[k] * width);
    const facing = isOpen
      ? ALL_FACES
      : inverse.reduce(
          (bits, [, , away], axis) =>
            Math.abs(away) < 1e-9 ? bits : bits | (1 << (2 * axis + (away < 0 ? 1 : 0))),
          0,
        );
    const [x0, y0, z0] = projection.project([offset, offset, offset]);
    const [left, top] = [x0 - stamp.width / 2 + 0.5, y0 - stamp.height / 2 + 0.5];
    const [[xa, xb, xc], [ya, yb, yc], [za, zb, zc]] = rows;
    const [lastX, lastY, size] = [width - stamp.width, height - stamp.height, jumps.length];
    for (let point = 0, count = faces.length; point < count; point++) {
      if (!(faces[point] & facing)) continue;
      const a = points[3 * point];
      const b = points[3 * point + 1];
      const c = points[3 * point + 2];
      const z = z0 + za * a + zb * b + zc * c;
      const x = Math.floor(left + xa * a + xb * b + xc * c) | 0;
      const y = Math.floor(top + ya * a + yb * b + yc * c) | 0;
      if (z < cutDepth || x >= width || y >= height || x <= -stamp.width || y <= -stamp.height)
        continue;
      const isWhole = x >= 0 && y >= 0 && x <= lastX && y <= lastY;
      for (let k = 0, corner = y * width + x; k < size; k++) {
        if (!isWhole && ((x + columns[k]) >>> 0 >= width || (y + lines[k]) >>> 0 >= height))
          continue;
        const pixel = corner + jumps[k];
        const depth = Math.fround(z + lifts[k]);
        if (depth < depths[pixel]) {
          depths[pixel] = depth;
          nearest[pixel] = point;
        }
      }
    }
  }

  /** Fill the face of the cut with the voxels that it passes through. @param {CodedBox} picture @param {Uint8Array} isShown @param {Projection} projection */
  cap({ origin, shape, codes }, isShown, projection) {
    const { width, height, depths, points } = this;
    const { cutDepth, inverse } = projection;
    const [[da], [db], [dc]] = inverse;
    const [deep, tall, wide] = shape;
    for (let y = 0, pixel = 0; y < height; y++) {
      let [a, b, c] = projection.unproject(0.5, y + 0.5, cutDepth).map((at, i) => at - origin[i]);
      for (let x = 0; x < width; x++, pixel++, a += da, b += db, c += dc) {
        if (a < 0 || b < 0 || c < 0 || a >= deep || b >= tall || c >= wide) continue;
        const code = codes[((a | 0) * tall + (b | 0)) * wide + (c | 0)];
        if (!isShown[code]) continue;
        depths[pixel] = cutDepth;
        points[pixel] = EMPTY - code;
      }
    }
  }

  /** Light from the upper left, darker with depth, and a dark line where one part passes before another. @param {Cloud} cloud @param {Projection} projection @param {number[]} spacing */
  shade({ normals }, { rows, scale, nearest, farthest }, spacing) {
    const { width, depths, points, shades } = this;
    const [la, lb, lc] = spacing.map(
      (step, axis) =>
        dot(
          LIGHT,
          rows.map((row) => row[axis]),
        ) /
        (scale * step),
    );
    const fog = FOG / (farthest - nearest || 1);
    const gap = 5 * Math.max(1, scale * Math.max(...spacing));
    for (let pixel = 0, size = points.length; pixel < size; pixel++) {
      const point = points[pixel];
      if (point === EMPTY) continue;
      let shade = 1;
      const depth = depths[pixel];
      if (point >= 0 && normals) {
        if (!normals.isKnown[point]) normals.estimate(point);
        const { vectors } = normals;
        const lit =
          vectors[3 * point] * la + vectors[3 * point + 1] * lb + vectors[3 * point + 2] * lc;
        shade = lit ? AMBIENT + (1.06 - AMBIENT) * lit * lit : FLAT;
        if (pixel > width && pixel + width < size) {
          const beside = Math.min(depths[pixel - 1], depths[pixel + 1]);
          if (depth - gap > Math.min(beside, depths[pixel - width], depths[pixel + width]))
            shade *= CREASE;
        }
      }
      if (point >= 0) shade *= 1.05 - fog * (depth - nearest);
      shades[pixel] = shade < 1 ? shade : 1;
    }
    return this;
  }

  /** The drawn pixel that is nearest to a spot, within some pixels. @param {number} x @param {number} y @param {number} reach */
  findPixel(x, y, reach) {
    let [found, least] = [-1, reach + 0.5];
    for (let row = Math.max(0, y - reach); row <= Math.min(this.height - 1, y + reach); row++) {
      for (
        let column = Math.max(0, x - reach);
        column <= Math.min(this.width - 1, x + reach);
        column++
      ) {
        const [pixel, gap] = [row * this.width + column, Math.hypot(column - x, row - y)];
        if (this.points[pixel] !== EMPTY && gap < least) [found, least] = [pixel, gap];
      }
    }
    return found;
  }
}

/** The pixels that one voxel covers, each with the depth of the voxel's front there. @param {Projection} projection @param {number} least */
function makeStamp({ rows, inverse }, least) {
  const [width, height] = rows.map((row) =>
    Math.max(least, Math.ceil(row.reduce((sum, step) => sum + Math.abs(step), -0.01))),
  );
  // Places are rounded to pixels, so each voxel grows a little, or seams would open between them.
  const halves = inverse.map((row) => 0.5 + Math.max(0.6, least / 2) * Math.hypot(...row));
  /** @type {number[][]} */
  const [columns, lines, lifts] = [[], [], []];
  for (let line = 0; line < height; line++) {
    for (let column = 0; column < width; column++) {
      const [x, y] = [column + 0.5 - width / 2, line + 0.5 - height / 2];
      let [enters, leaves] = [-Infinity, Infinity];
      inverse.forEach(([right, down, away], axis) => {
        const start = right * x + down * y;
        const ends = [-1, 1].map((side) => (side * halves[axis] - start) / (away || 1e-12));
        enters = Math.max(enters, Math.min(...ends));
        leaves = Math.min(leaves, Math.max(...ends));
      });
      if (enters > leaves) continue;
      columns.push(column);
      lines.push(line);
      lifts.push(enters);
    }
  }
  return {
    width,
    height,
    columns: Int32Array.from(columns),
    lines: Int32Array.from(lines),
    lifts: Float32Array.from(lifts),
  };
}
