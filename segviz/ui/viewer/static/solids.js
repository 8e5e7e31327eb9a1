/** What each metric counted, in 3D. Each function gives a panel's layers, from back to front. */

/** @import {Cloud} from "./cloud.js" */
/** @import {Projection} from "./projection.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {CodedBox, Overlap, Surface, Totals} from "./types.js" */
import { describeElement, findSplit } from "./boundaries.js";
import {
  ALL_FACES,
  PaddedBox,
  findVoxelCloud,
  makeSkeletonCloud,
  makeSurfaceCloud,
} from "./cloud.js";
import { roundBelow } from "./numbers.js";
import { fillObjects, findStop } from "./objects.js";
import { blendColours, parseColour } from "./overlay.js";
import { Splats } from "./splats.js";

/**
 * @typedef {object} Layer
 * @property {Splats} splats
 * @property {Uint8Array} tones for each point, its entry in `colours`
 * @property {number[][]} colours
 * @property {(point: number) => number[]} findVoxel
 * @property {(point: number) => string} describe
 * @property {Totals} [totals] of all its points
 * @property {{top: number, ramps: number[][][]}} [scale] if it is coloured by distance
 *
 * @typedef {(viewer: Viewer, projection: Projection, overlap: Overlap, position: number) => Layer[]} Sculptor
 */

const OVERLAP = ["AGREED", "MISSED", "SPURIOUS"];
export const OBJECTS = [...OVERLAP, "SPLIT", "MERGED", "IGNORED"];
const GHOST = [58, 66, 78];
const LEVELS = 64;

/** @type {Sculptor} */
export function sculptOverlap(viewer, projection, overlap) {
  return sculptCodes(viewer, projection, overlap, overlap, OVERLAP, "overlap");
}

/** @type {Sculptor} */
export function sculptObjects(viewer, projection, overlap, position) {
  const objects = viewer.store.getObjects(position);
  if (!objects) return [];
  const picture = viewer.frame.keep(
    `objects ${position}`,
    [objects, findStop(viewer, objects)],
    () => fillObjects(viewer, objects),
  );
  return sculptCodes(viewer, projection, overlap, picture, OBJECTS, position);
}

/**
 * A picture that Python has coded voxel by voxel. Behind one that lacks the agreed part stands a
 * ghost of the masks, which shows where the rest lies.
 * @param {Viewer} viewer @param {Projection} projection @param {Overlap} overlap
 * @param {CodedBox} picture @param {string[]} categories @param {string | number} name
 */
export function sculptCodes(viewer, projection, overlap, picture, categories, name) {
  const shown = categories.filter((category) => viewer.isShown(category));
  if (picture === overlap && shown.length === OVERLAP.length)
    return [pressVoxels(viewer, projection, overlap, OVERLAP, "masks")];
  const layer = pressVoxels(viewer, projection, picture, shown, name);
  return shown.includes("AGREED") ? [layer] : [pressGhost(viewer, projection, overlap), layer];
}

/** @type {Sculptor} */
export function sculptSkeletons(viewer, projection, overlap, position) {
  const { frame, space, scene } = viewer;
  const layers = viewer.isShown("MASKS") ? [pressGhost(viewer, projection, overlap)] : [];
  const skeleton = viewer.store.getSkeleton(position);
  if (!skeleton) return layers;
  // What is not covered is the point of the picture, so it is bolder and always in front.
  for (const [ending, least] of Object.entries({ _COVERED: 1.6, _UNCOVERED: 2.4 })) {
    const name = `${ending} ${position}`;
    const shown = Object.keys(scene.categories).filter(
      (category) => category.endsWith(ending) && viewer.isShown(category),
    );
    const cloud = frame.keep(`cloud ${name}`, [skeleton, shown.join()], () =>
      makeSkeletonCloud(skeleton, tabulateCodes(viewer, shown)),
    );
    const splats = keepSplats(viewer, projection, name, cloud, (each) => {
      each.press(cloud, projection, { least: Math.round(least * projection.ratio) });
      each.shade(cloud, projection, space.spacing);
    });
    const layer = makeCodedLayer(viewer, splats, cloud, skeleton.codes);
    // A blob's skeleton is a tangle that says little, so it stays in the background.
    if (!scene.isElongated && ending === "_COVERED")
      layer.colours = layer.colours.map((colour) => blendColours([GHOST, colour], 0.35));
    layers.push(layer);
  }
  return layers;
}

/** @type {Sculptor} */
export function sculptSurfaces(viewer, projection, overlap, position) {
  const { frame, space, state } = viewer;
  const [surface, limit] = [viewer.store.getSurface(position), findSplit(viewer, position)];
  if (!surface || limit === null) return [];
  const layers = pressSurface(viewer, projection, overlap, surface, limit, position);
  return layers.with(-1, {
    ...layers[layers.length - 1],
    ...(state.showsDistance
      ? frame.keep(`ramp ${position}`, [surface], () => colourByDistance(viewer, surface))
      : {}),
    findVoxel: (point) => findOwnVoxel(viewer, overlap, surface, point),
    describe: (point) => describeElement(surface, point, space.unit),
  });
}

/** The outlines of all slices stack up to the reference's walls. Its caps have none. @type {Sculptor} */
export function sculptPath(viewer, projection, overlap, position) {
  const [path, limit] = [viewer.store.getPath(position), findSplit(viewer, position)];
  if (!path || limit === null) return [];
  const layers = pressSurface(viewer, projection, overlap, path, limit, position);
  const walls = layers[layers.length - 1];
  const { labels } = viewer.scene.panels[position];
  return layers.with(-1, {
    ...walls,
    describe: (point) => labels[walls.tones[point]].toLowerCase(),
  });
}

/** The last layer is the surface. @param {Viewer} viewer @param {Projection} projection @param {Overlap} overlap @param {Surface} surface @param {number} limit @param {number} position @returns {Layer[]} */
function pressSurface(viewer, projection, overlap, surface, limit, position) {
  const { frame, space, scene, state } = viewer;
  const { codes, totals } = frame.keep(`split ${position}`, [surface, limit], () =>
    splitSurface(viewer, surface, limit),
  );
  const whole = frame.keep(`cloud ${position}`, [surface, overlap], () =>
    makeSurfaceCloud(
      pad(viewer, overlap, "masks"),
      surface,
      [0, 1].map((side) => frame.tabulateMembership(side)),
    ),
  );
  const parts = Object.keys(scene.categories).filter((name) => /_(WITHIN|BEYOND)$/.test(name));
  const shown = parts.filter((name) => viewer.isShown(name));
  const isPartial = shown.length < parts.length;
  const cloud = !isPartial
    ? whole
    : frame.keep(`shown ${position}`, [whole, codes, shown.join()], () => {
        const isShown = tabulateCodes(viewer, shown);
        return { ...whole, faces: codes.map((code) => isShown[code] * ALL_FACES) };
      });
  const splats = keepSplats(viewer, projection, position, cloud, (each) => {
    each.press(cloud, projection, { isOpen: state.cut > 0 });
    each.shade(cloud, projection, space.spacing);
  });
  const layer = { ...makeCodedLayer(viewer, splats, cloud, codes), totals };
  return isPartial ? [pressGhost(viewer, projection, overlap), layer] : [layer];
}

/** Each element's category at a distance, and the area in each. @param {Viewer} viewer @param {Surface} surface @param {number} limit */
function splitSurface(viewer, { distances, areas, referenceCount }, limit) {
  const { REFERENCE_WITHIN, REFERENCE_BEYOND, PREDICTION_WITHIN, PREDICTION_BEYOND } = viewer.codes;
  const [codes, totals] = [new Uint8Array(areas.length), new Float64Array(32)];
  for (let element = 0; element < codes.length; element++) {
    const isWithin = distances[element] <= limit;
    if (element < referenceCount) codes[element] = isWithin ? REFERENCE_WITHIN : REFERENCE_BEYOND;
    else codes[element] = isWithin ? PREDICTION_WITHIN : PREDICTION_BEYOND;
    totals[codes[element]] += areas[element];
  }
  return { codes, totals };
}

/** From the colour of agreement at 0 to each mask's colour of error. @param {Viewer} viewer @param {Surface} surface */
function colourByDistance({ scene: { categories }, space }, { distances, referenceCount }) {
  const apart = distances.filter((each) => each > 0 && each < Infinity).sort();
  // A stray island would otherwise take the whole scale.
  const far = Math.max(apart[Math.floor(0.95 * apart.length)] ?? 0, ...space.spacing);
  const top = roundBelow(2 * far);
  const ramps = ["MISSED", "SPURIOUS"].map((name) =>
    [categories.AGREED.colour, "#c8ccd2", categories[name].colour].map(parseColour),
  );
  const colours = ramps.flatMap((ramp) =>
    Array.from({ length: LEVELS }, (_, level) => blendColours(ramp, level / (LEVELS - 1))),
  );
  const tones = Uint8Array.from(
    distances,
    (distance, element) =>
      (element < referenceCount ? 0 : LEVELS) +
      Math.round(Math.min(1, distance / top) * (LEVELS - 1)),
  );
  return { tones, colours, scale: { top, ramps } };
}

/** A voxel of its own mask that an element touches. @param {Viewer} viewer @param {Overlap} overlap @param {Surface} surface @param {number} element */
function findOwnVoxel(viewer, overlap, { points, referenceCount }, element) {
  const isInside = viewer.frame.tabulateMembership(element < referenceCount ? 0 : 1);
  const [box, corner] = [
    pad(viewer, overlap, "masks"),
    points.subarray(3 * element, 3 * element + 3),
  ];
  const around = [0, 1, 2, 3, 4, 5, 6, 7].map((k) =>
    corner.map((at, axis) => at - ((k >> axis) & 1)),
  );
  return [...(around.find((voxel) => isInside[box.codes[box.locate(voxel, 0)]]) ?? corner)];
}

/** @param {Viewer} viewer @param {Projection} projection @param {Overlap} overlap @returns {Layer} */
function pressGhost(viewer, projection, overlap) {
  const layer = pressVoxels(viewer, projection, overlap, OVERLAP, "masks");
  return { ...layer, colours: layer.colours.map(() => GHOST) };
}

/** @param {Viewer} viewer @param {Projection} projection @param {CodedBox} picture @param {string[]} shown @param {string | number} name */
function pressVoxels(viewer, projection, picture, shown, name) {
  const { frame, space, state, store } = viewer;
  const isShown = tabulateCodes(viewer, shown);
  const cloud = frame.keep(`voxels ${name}`, [picture, shown.join()], () =>
    findVoxelCloud(pad(viewer, picture, picture === store.overlap ? "masks" : name), isShown),
  );
  const splats = keepSplats(viewer, projection, name, cloud, (each) => {
    each.press(cloud, projection);
    if (state.cut) each.cap(picture, isShown, projection);
    each.shade(cloud, projection, space.spacing);
  });
  return makeCodedLayer(viewer, splats, cloud, cloud.codes);
}

/** Panels share what they have in common, and a new tau only colours it again. @param {Viewer} viewer @param {Projection} projection @param {string | number} name @param {Cloud} cloud @param {(splats: Splats) => void} draw */
function keepSplats({ frame }, projection, name, cloud, draw) {
  const { width, height } = projection;
  const splats = frame.keep(`buffers ${name}`, [width, height], () => new Splats(width, height));
  frame.keep(`splats ${name}`, [cloud, projection], () => draw(splats));
  return splats;
}

/** @param {Viewer} viewer @param {Splats} splats @param {Cloud} cloud @param {Uint8Array} codes @returns {Layer} */
function makeCodedLayer({ scene }, splats, { points }, codes) {
  const categories = Object.values(scene.categories);
  const find = (/** @type {number} */ code) => categories.find((each) => each.code === code);
  return {
    splats,
    tones: codes,
    colours: Array.from({ length: 32 }, (_, code) => parseColour(find(code)?.colour ?? "#000000")),
    findVoxel: (point) => [...points.subarray(3 * point, 3 * point + 3)],
    describe: (point) => find(codes[point])?.label.toLowerCase() ?? "",
  };
}

/** @param {Viewer} viewer @param {CodedBox} picture @param {string | number} name */
function pad({ frame, space }, picture, name) {
  return frame.keep(`padded ${name}`, [picture], () => new PaddedBox(picture, space.spacing));
}

/** By code, whether it is one of these categories. @param {Viewer} viewer @param {string[]} names */
function tabulateCodes({ codes }, names) {
  const table = new Uint8Array(32);
  for (const name of names) table[codes[name]] = 1;
  return table;
}
