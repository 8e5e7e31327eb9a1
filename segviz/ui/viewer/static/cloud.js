/** The evidence as points for the 3D view: boundary voxels, surface elements or skeleton voxels. */

/** @import {CodedBox, Skeleton, Surface} from "./types.js" */

/**
 * @typedef {object} Cloud
 * @property {Int32Array} points three per point
 * @property {number} offset from a point's indices to its place: half a voxel, or none for a corner
 * @property {Uint8Array} faces bit `2 × axis + side` is set if the point can be seen from that side
 * @property {?Normals} normals
 */

export const ALL_FACES = 0b111111;
const LONGEST_STRIDE = 3;

/** A coded picture with an empty margin, so that a neighbour is always one addition away. */
export class PaddedBox {
  /** @param {CodedBox} picture @param {number[]} spacing */
  constructor({ origin, shape, codes }, spacing) {
    const coarsest = Math.max(...spacing);
    this.spacing = spacing;
    /** The steps along each axis that are about equally long. */
    this.evenSteps = spacing.map((step) =>
      Math.min(LONGEST_STRIDE, Math.max(1, Math.round((0.75 * coarsest) / step))),
    );
    const margins = this.evenSteps.map((step) => 2 * step + 1);
    const [depth, height, width] = shape.map((length, axis) => length + 2 * margins[axis]);
    this.origin = origin.map((start, axis) => start - margins[axis]);
    this.strides = [height * width, width, 1];
    this.codes = new Uint8Array(4 * Math.ceil((depth * height * width) / 4));
    for (let z = 0, source = 0; z < shape[0]; z++) {
      for (let y = 0; y < shape[1]; y++, source += shape[2]) {
        const target = ((z + margins[0]) * height + y + margins[1]) * width + margins[2];
        this.codes.set(codes.subarray(source, source + shape[2]), target);
      }
    }
  }

  /** @param {Int32Array} points @param {number} point */
  locate(points, point) {
    const { origin, strides } = this;
    return (
      (points[3 * point] - origin[0]) * strides[0] +
      (points[3 * point + 1] - origin[1]) * strides[1] +
      (points[3 * point + 2] - origin[2])
    );
  }
}

/** Which way the surface faces, from the mask around each point. Only points that get seen are worked out. */
export class Normals {
  /**
   * @param {PaddedBox} box @param {Int32Array} points @param {number} offset
   * @param {(point: number) => Uint8Array} getMembership by code, whether a voxel is in that point's mask
   */
  constructor(box, points, offset, getMembership) {
    this.box = box;
    this.points = points;
    this.getMembership = getMembership;
    this.vectors = new Float32Array(points.length);
    this.isKnown = new Uint8Array(points.length / 3);
    const [deep, tall, wide] = box.evenSteps.map((s) =>
      offset ? [-2 * s, -s, 0, s, 2 * s] : [-2 * s, -s, s - 1, 2 * s - 1],
    );
    const around = deep.flatMap((z) => tall.flatMap((y) => wide.map((x) => [z, y, x])));
    const spread = 1.7 * Math.max(...box.spacing);
    this.jumps = Int32Array.from(
      around,
      ([z, y, x]) => z * box.strides[0] + y * box.strides[1] + x,
    );
    this.weights = Float32Array.from(
      around.flatMap((steps) => {
        const way = steps.map((step, axis) => (step + 0.5 - offset) * box.spacing[axis]);
        return way.map((length) => length * Math.exp(-((Math.hypot(...way) / spread) ** 2) / 2));
      }),
    );
  }

  /** A sheet one voxel thick has no direction, and keeps a vector of zeros. @param {number} point */
  estimate(point) {
    const { box, jumps, weights, vectors } = this;
    const [isInside, centre, { codes }] = [
      this.getMembership(point),
      box.locate(this.points, point),
      box,
    ];
    let [z, y, x] = [0, 0, 0];
    for (let k = 0; k < jumps.length; k++) {
      if (!isInside[codes[centre + jumps[k]]]) continue;
      z -= weights[3 * k];
      y -= weights[3 * k + 1];
      x -= weights[3 * k + 2];
    }
    const length = Math.sqrt(z * z + y * y + x * x);
    this.isKnown[point] = 1;
    if (length < 1e-3 * box.spacing[0]) return;
    vectors[3 * point] = z / length;
    vectors[3 * point + 1] = y / length;
    vectors[3 * point + 2] = x / length;
  }
}

/**
 * The voxels of some categories that have a face on none of them.
 * @param {PaddedBox} box @param {Uint8Array} isShown by code
 * @returns {Cloud & {codes: Uint8Array}}
 */
export function findVoxelCloud(box, isShown) {
  const { codes, origin } = box;
  const [sheet, row] = box.strides;
  const words = new Uint32Array(codes.buffer);
  /** @type {number[][]} */
  const [places, open] = [[], []];
  for (let word = 0; word < words.length; word++) {
    if (!words[word]) continue;
    for (let i = 4 * word; i < 4 * word + 4; i++) {
      if (!isShown[codes[i]]) continue;
      const covered =
        isShown[codes[i - sheet]] |
        (isShown[codes[i + sheet]] << 1) |
        (isShown[codes[i - row]] << 2) |
        (isShown[codes[i + row]] << 3) |
        (isShown[codes[i - 1]] << 4) |
        (isShown[codes[i + 1]] << 5);
      if (covered === ALL_FACES) continue;
      places.push(i);
      open.push(covered ^ ALL_FACES);
    }
  }
  const points = new Int32Array(3 * places.length);
  places.forEach((place, point) => {
    points[3 * point] = origin[0] + Math.floor(place / sheet);
    points[3 * point + 1] = origin[1] + Math.floor((place % sheet) / row);
    points[3 * point + 2] = origin[2] + (place % row);
  });
  return {
    points,
    offset: 0.5,
    faces: Uint8Array.from(open),
    normals: new Normals(box, points, 0.5, () => isShown),
    codes: Uint8Array.from(places, (place) => codes[place]),
  };
}

/**
 * The very elements that the metric counted.
 * @param {PaddedBox} box of the overlap @param {Surface} surface @param {Uint8Array[]} memberships of both masks
 * @returns {Cloud}
 */
export function makeSurfaceCloud(box, { points, referenceCount, areVoxels }, memberships) {
  /** @param {number} point */
  const getMembership = (point) => memberships[point < referenceCount ? 0 : 1];
  const offset = areVoxels ? 0.5 : 0;
  const faces = new Uint8Array(points.length / 3).fill(ALL_FACES);
  const { codes } = box;
  const [sheet, row] = box.strides;
  for (let point = 0; !areVoxels && point < faces.length; point++) {
    const [isInside, corner] = [getMembership(point), box.locate(points, point)];
    let cube = 0; // the eight voxels around the corner; bits 2, 1 and 0 of k step back on each axis
    for (let k = 0; k < 8; k++)
      cube |= isInside[codes[corner - (k >> 2) * sheet - ((k >> 1) & 1) * row - (k & 1)]] << k;
    faces[point] = FACES_OF_CUBE[cube];
  }
  return { points, offset, faces, normals: new Normals(box, points, offset, getMembership) };
}

const FACES_OF_CUBE = Uint8Array.from({ length: 256 }, (_, cube) => {
  let faces = 0;
  [4, 2, 1].forEach((back, axis) => {
    for (let k = 0; k < 8; k++) {
      const [later, earlier] = [(cube >> (k & ~back)) & 1, (cube >> (k | back)) & 1];
      if (later !== earlier) faces |= 1 << (2 * axis + earlier);
    }
  });
  return faces;
});

/** @param {Skeleton} skeleton @param {Uint8Array} isShown by code @returns {Cloud} */
export function makeSkeletonCloud({ points, codes }, isShown) {
  const faces = codes.map((code) => isShown[code] * ALL_FACES);
  return { points, offset: 0.5, faces, normals: null };
}
