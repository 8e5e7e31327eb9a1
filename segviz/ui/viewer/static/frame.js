/** The slice on show, cut from the store on demand and kept until it changes. */

/** @import {Camera} from "./camera.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Overlap, Section, Skeleton, Surface} from "./types.js" */
import { measureSquaredDistances } from "./band.js";
import { indexBySlice, cut, makePatch, toVolume } from "./slicing.js";

export class Frame {
  /** @type {Map<string, {inputs: unknown[], value: any}>} */
  #kept = new Map();

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  /** @template T @param {string} name @param {unknown[]} inputs @param {() => T} make @returns {T} */
  keep(name, inputs, make) {
    const before = this.#kept.get(name);
    if (before?.inputs.every((input, i) => input === inputs[i])) return before.value;
    const value = make();
    this.#kept.set(name, { inputs, value });
    return value;
  }

  /** How many of the threshold's stops each voxel is above. @param {Pick<Camera, "makeAffordable">} camera */
  cutRanks(camera) {
    const {
      plane,
      index,
      store: { map },
    } = this.viewer;
    if (!map) return null;
    const patch = camera.makeAffordable(makePatch(map, plane));
    return this.keep("ranks", [map, map.arrivals, plane, index, ...Object.values(patch)], () =>
      cut(map, plane, index, patch, Uint16Array),
    );
  }

  /** The overlap as it would be at another threshold. @param {Overlap} overlap @param {Section} ranks @param {number} stop */
  #recolour(overlap, ranks, stop) {
    const { plane, index } = this.viewer;
    const { AGREED, MISSED, SPURIOUS, IGNORED } = this.viewer.codes;
    const section = cut(toVolume(overlap), plane, index, ranks);
    const { data } = section;
    for (let i = 0; i < data.length; i++) {
      const isAbove = ranks.data[i] > stop;
      if (data[i] === AGREED || data[i] === MISSED) data[i] = isAbove ? AGREED : MISSED;
      else if (data[i] !== IGNORED) data[i] = isAbove ? SPURIOUS : 0;
    }
    return section;
  }

  /** @param {Overlap} overlap @returns {Section} */
  cutCodes(overlap) {
    const { plane, index, previewedStop } = this.viewer;
    const ranks = previewedStop >= 0 && this.cutRanks({ makeAffordable: (patch) => patch });
    if (ranks)
      return this.keep("recoloured", [overlap, ranks, previewedStop], () =>
        this.#recolour(overlap, ranks, previewedStop),
      );
    return this.keep("codes", [overlap, plane, index], () =>
      cut(toVolume(overlap), plane, index, makePatch(overlap, plane)),
    );
  }

  /** Voxels per code on this slice, and where the wrong ones are. @param {Overlap} overlap */
  countCodes(overlap) {
    const { data } = this.cutCodes(overlap);
    const { MISSED, SPURIOUS } = this.viewer.codes;
    return this.keep("counts", [data], () => {
      const counts = new Uint32Array(32);
      for (let i = 0; i < data.length; i++) if (data[i]) counts[data[i]]++;
      const errors = new Uint32Array(counts[MISSED] + counts[SPURIOUS]);
      for (let i = 0, found = 0; found < errors.length; i++) {
        if (data[i] === MISSED || data[i] === SPURIOUS) errors[found++] = i;
      }
      return { counts, errors };
    });
  }

  /** By overlap code, whether a voxel is in the reference (0) or in the prediction (1). @param {number} side */
  tabulateMembership(side) {
    const { AGREED, MISSED, SPURIOUS } = this.viewer.codes;
    const table = new Uint8Array(32);
    table[AGREED] = table[side ? SPURIOUS : MISSED] = 1;
    return table;
  }

  /** Which of a panel's points are drawn on this slice. @param {Skeleton | Surface} marks @param {number} position */
  listMembers(marks, position) {
    const { plane, index, space } = this.viewer;
    const slices = "slices" in marks ? marks.slices : marks.points;
    return this.keep(`members ${position}`, [marks, plane], () =>
      indexBySlice(slices, plane.normal, space.shape[plane.normal]),
    )(index);
  }

  /** All slices' skeletons seen at once: a bit per code, and one point for each bit. @param {Skeleton} skeleton @param {number} position */
  projectSkeletons(skeleton, position) {
    const { plane, space } = this.viewer;
    const lowest = this.viewer.codes.REFERENCE_COVERED;
    return this.keep(`elsewhere ${position}`, [skeleton, plane], () => {
      const { points, codes } = skeleton;
      const patch = makePatch({ origin: [0, 0, 0], shape: space.shape }, plane);
      const data = new Uint8Array(patch.width * patch.height);
      /** @type {number[]} */
      const firsts = [];
      codes.forEach((code, point) => {
        const place =
          points[3 * point + plane.down] * patch.width + points[3 * point + plane.right];
        if (!((data[place] >> (code - lowest)) & 1)) firsts.push(point);
        data[place] |= 1 << (code - lowest);
      });
      return { section: { ...patch, data }, firsts };
    });
  }

  /** @param {Overlap} overlap @param {number} side @param {number} tau @param {Camera} camera @param {number} position of the panel @returns {Section} */
  measureDistances(overlap, side, tau, camera, position) {
    const { plane, index, space } = this.viewer;
    // Rounded up, so that dragging tau seldom needs another field.
    const reach =
      1.5 **
      Math.ceil(
        Math.log(Math.max(tau * 1.001, 2 * Math.min(...space.spacing.slice(1)))) / Math.log(1.5),
      );
    const [marginX, marginY] = [plane.right, plane.down].map((axis) =>
      Math.min(Math.ceil(reach / space.spacing[axis]) + 1, space.shape[axis]),
    );
    const patch = camera.makeAffordable(
      makePatch(overlap.structure, plane, marginX, marginY),
      Math.max(marginX, marginY),
    );
    // Unless the patch is only what is in view, the inset shares the panel's field.
    const isWhole =
      patch.width >= overlap.structure.shape[plane.right] + 2 * marginX &&
      patch.height >= overlap.structure.shape[plane.down] + 2 * marginY;
    return this.keep(
      `distances ${position} ${side} ${isWhole || camera.name}`,
      [overlap, plane, index, reach, ...Object.values(patch)],
      () =>
        measureSquaredDistances(
          toVolume(overlap),
          this.tabulateMembership(side),
          space,
          plane,
          index,
          patch,
          reach,
        ),
    );
  }
}
