/** Objects on a slice and in 3D: outlined by their outcome, and filled if split or merged. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {CodedBox, Objects, Target} from "./types.js" */
import { writeLabel } from "./annotations.js";
import { formatShort } from "./numbers.js";
import { rasterise } from "./object_raster.js";

const SMALL = 7; // CSS pixels, under which a wrong object gets a ring
const [MOST_RINGS, MOST_NAMED_RINGS] = [60, 3];
const FILL_STRENGTH = 0.5;

/** The stop of the IoU slider that a panel shows. @param {Viewer} viewer @param {Objects} objects */
export function findStop({ state }, { stops, ownStop }) {
  const stop = stops.findIndex(({ iou }) => iou === state.iou);
  return state.iou === null || stop < 0 ? ownStop : stop;
}

/** Each object's outcome, partner and IoU at the stop on show. @param {Viewer} viewer @param {Objects} objects */
export function readStop(viewer, objects) {
  const count = objects.numbers.length;
  const start = count * findStop(viewer, objects);
  const [codes, partners, ious] = [objects.codes, objects.partners, objects.ious].map((all) =>
    all.subarray(start, start + count),
  );
  return { codes, partners, ious };
}

/** @param {CanvasRenderingContext2D} context @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {number} position */
export function drawObjects(context, overlay, viewer, camera, position) {
  const objects = viewer.store.getObjects(position);
  if (!objects || viewer.previewedStop >= 0) return;
  const { codes } = readStop(viewer, objects);
  const { AGREED, REFERENCE_WITHIN, PREDICTION_WITHIN, IGNORED } = viewer.codes;
  const { MISSED, SPURIOUS, REFERENCE_BEYOND, PREDICTION_BEYOND } = viewer.codes;
  // Outlines take the solid colours of boundaries.
  const lines = {
    [AGREED]: [REFERENCE_WITHIN, PREDICTION_WITHIN],
    [MISSED]: [REFERENCE_BEYOND],
    [SPURIOUS]: [0, PREDICTION_BEYOND],
    [IGNORED]: [IGNORED, IGNORED],
  };
  const shown = viewer.getShownBits();
  const sides = rasterise(viewer, camera, objects, position);
  // A match is drawn once, as the reference has it, unless its partner is asked for.
  const hasPartners = viewer.isShown("PARTNERS");
  const isDrawn = (/** @type {number} */ code, /** @type {number} */ side) =>
    (shown >> code) & 1 && (!side || code !== AGREED || hasPartners);
  sides.forEach((owners, side) => {
    const fills = new Uint32Array(codes).map((code, object) => {
      const link = objects.links[object] && (1 << objects.links[object]) & shown;
      return link || (isDrawn(code, side) && !(side && code === AGREED) ? 1 << code : 0);
    });
    const { bits } = overlay;
    for (let pixel = 0; pixel < owners.length; pixel++)
      if (owners[pixel]) bits[pixel] |= fills[owners[pixel] - 1];
  });
  overlay.drawOn(context, viewer.mix(FILL_STRENGTH));
  overlay.clear(camera);
  const [thin, bold] = [1, camera.voxelSize < 0.6 * camera.ratio ? 1 : 2].map((width) =>
    Math.round(width * camera.ratio),
  );
  const widths = new Uint8Array(codes).map((code) =>
    code === MISSED || code === SPURIOUS ? bold : thin,
  );
  sides.forEach((owners, side) => {
    const bits = new Uint32Array(codes).map((code) =>
      isDrawn(code, side) ? 1 << lines[code][side] : 0,
    );
    outline(overlay.bits, owners, camera, bits, widths);
  });
  overlay.drawOn(context, viewer.mix());
  ringSmallErrors(context, viewer, camera, objects, codes);
}

/** @param {Uint32Array} bits @param {Int32Array} owners @param {Camera} camera @param {Uint32Array} lineBits @param {Uint8Array} widths */
function outline(bits, owners, { width }, lineBits, widths) {
  for (let pixel = 0, size = owners.length; pixel < size; pixel++) {
    const owner = owners[pixel];
    if (!owner) continue;
    const step = widths[owner - 1];
    const isInside =
      pixel >= step * width &&
      pixel + step * width < size &&
      owners[pixel - step] === owner &&
      owners[pixel + step] === owner &&
      owners[pixel - step * width] === owner &&
      owners[pixel + step * width] === owner;
    if (!isInside) bits[pixel] |= lineBits[owner - 1];
  }
}

/**
 * One wrong speck can halve a score, so it must be seen from any slice. Those on other slices get
 * a dashed ring. Where there are many, rings would hide the picture.
 * @param {CanvasRenderingContext2D} context @param {Viewer} viewer @param {Camera} camera @param {Objects} objects @param {ArrayLike<number>} codes
 */
function ringSmallErrors(context, viewer, camera, objects, codes) {
  const { plane, index, scene } = viewer;
  const rings = ["MISSED", "SPURIOUS"].flatMap((name) =>
    viewer.isShown(name) && viewer.strength
      ? listObjects(viewer, objects, name, codes).map((object) => ({ name, object }))
      : [],
  );
  if (rings.length > MOST_RINGS) return;
  context.save();
  context.lineWidth = 1.5 * camera.ratio;
  for (const { name, object } of rings) {
    const { origin, shape } = locateObject(objects, object);
    const gap = index - origin[plane.normal];
    const isHere = gap >= 0 && gap < shape[plane.normal];
    const size = Math.hypot(shape[plane.right] * camera.dx, shape[plane.down] * camera.dy);
    if (isHere && size > SMALL * camera.ratio * Math.SQRT2) continue;
    const [x, y] = camera.project(origin.map((start, axis) => start + shape[axis] / 2));
    context.strokeStyle = scene.categories[name].colour;
    context.setLineDash(isHere ? [] : [3 * camera.ratio, 3 * camera.ratio]);
    context.beginPath();
    context.arc(x, y, size / 2 + 6 * camera.ratio, 0, 2 * Math.PI);
    context.stroke();
    if (rings.length > MOST_NAMED_RINGS) continue;
    const where = isHere
      ? ""
      : `, slice ${origin[plane.normal] + Math.floor(shape[plane.normal] / 2)}`;
    writeLabel(
      context,
      scene.categories[name].label + where,
      x,
      y - size / 2 - 16 * camera.ratio,
      camera.ratio,
    );
  }
  context.restore();
}

/** The objects of one row of the legend, the largest first. @param {Viewer} viewer @param {Objects} objects @param {string} name */
export function listObjects(
  viewer,
  objects,
  name,
  /** @type {ArrayLike<number>} */ codes = readStop(viewer, objects).codes,
) {
  const code = viewer.codes[name];
  // A match has an object on either side, and is counted once.
  const count = name === "AGREED" ? objects.referenceCount : codes.length;
  const found = [];
  for (let object = 0; object < count; object++)
    if (codes[object] === code || objects.links[object] === code) found.push(object);
  return found;
}

/** @param {Objects} objects @param {number} object @returns {Omit<Target, "peak">} */
export function locateObject({ lows, highs }, object) {
  const origin = [...lows.subarray(3 * object, 3 * object + 3)];
  return {
    origin,
    shape: origin.map((start, axis) => Math.max(1, highs[3 * object + axis] - start)),
  };
}

/** The objects at a voxel: the reference's and then the prediction's, the smallest of each. @param {Viewer} viewer @param {number} position @param {number[]} voxel */
export function findObjectsAt(viewer, position, voxel) {
  const objects = viewer.store.getObjects(position);
  if (!objects) return [];
  const { starts, lengths, owners, runAxis, referenceCount } = objects;
  const [first, second] = [0, 1, 2].filter((axis) => axis !== runAxis);
  const found = [-1, -1];
  for (let run = 0; run < lengths.length; run++) {
    if (starts[3 * run + second] !== voxel[second] || starts[3 * run + first] !== voxel[first])
      continue;
    const gap = voxel[runAxis] - starts[3 * run + runAxis];
    if (gap >= 0 && gap < lengths[run]) found[owners[run] < referenceCount ? 0 : 1] = owners[run];
  }
  return found.filter((object) => object >= 0);
}

/** @param {Viewer} viewer @param {Objects} objects @param {number} object */
export function describeObject(viewer, objects, object) {
  const { codes, partners, ious } = readStop(viewer, objects);
  const { AGREED, MISSED, SPURIOUS, SPLIT } = viewer.codes;
  /** @param {number} index */
  const name = (index) =>
    `${index < objects.referenceCount ? "reference" : "predicted"} object ${objects.numbers[index]}`;
  const outcome = { [AGREED]: "matched", [MISSED]: "missed", [SPURIOUS]: "spurious" }[
    codes[object]
  ];
  const link = objects.links[object]
    ? objects.links[object] === SPLIT
      ? ", split"
      : ", merged"
    : "";
  const verb = codes[object] === AGREED ? "with" : "· closest is";
  const partner =
    partners[object] < 0
      ? ""
      : ` ${verb} ${name(partners[object])}, IoU ${formatShort(ious[object], 3)}`;
  return `${name(object)}${link}: ${outcome ?? "left out"}${partner}`;
}

/** The objects voxel by voxel, for the 3D view. An error covers a found object. @param {Viewer} viewer @param {Objects} objects @returns {CodedBox} */
export function fillObjects(viewer, objects) {
  const { starts, lengths, owners, runAxis, lows, highs, links } = objects;
  const outcomes = readStop(viewer, objects).codes;
  /** @param {Int32Array} ends @param {(a: number, b: number) => number} choose */
  const bound = (ends, choose) =>
    [0, 1, 2].map((axis) =>
      ends.reduce((most, end, i) => (i % 3 === axis ? choose(most, end) : most), ends[axis] ?? 0),
    );
  const origin = bound(lows, Math.min);
  const shape = bound(highs, Math.max).map((end, axis) => end - origin[axis]);
  const strides = [shape[1] * shape[2], shape[2], 1];
  const codes = new Uint8Array(shape[0] * strides[0]);
  for (let run = 0; run < lengths.length; run++) {
    const code = links[owners[run]] || outcomes[owners[run]];
    let voxel = 0;
    for (let axis = 0; axis < 3; axis++)
      voxel += (starts[3 * run + axis] - origin[axis]) * strides[axis];
    for (let step = 0; step < lengths[run]; step++, voxel += strides[runAxis])
      if (code > codes[voxel]) codes[voxel] = code;
  }
  return { origin, shape, codes };
}
