/** Of millions of wrong voxels, those that a frame needs in order to show every error. */

/** @import {Camera} from "./camera.js" */
/** @import {Section} from "./types.js" */

const FEW = 100_000; // places, which a frame can afford to visit one by one

/** For each list of places, its thinned lists by the level. @type {WeakMap<Uint32Array, Uint32Array[]>} */
const thinned = new WeakMap();

/**
 * On the rows in view, one place of each code in each block of one to two pixels.
 * @param {Section} section @param {Uint32Array} places ascending @param {Camera} camera
 */
export function thinPlaces(section, places, { y0, dx, dy, height }) {
  if (places.length <= FEW) return places;
  const level = Math.max(0, Math.ceil(-Math.log2(Math.max(Math.abs(dx), Math.abs(dy)))));
  const levels = thinned.get(places) ?? [places];
  thinned.set(places, levels);
  while (levels.length <= level)
    levels.push(keepFirstInBlock(section, levels[levels.length - 1], levels.length));
  const rows = [0, height].map((y) => (y - y0) / dy - section.y);
  const [start, end] = [Math.floor(Math.min(...rows)), Math.ceil(Math.max(...rows))].map((row) =>
    countBefore(levels[level], row * section.width),
  );
  return levels[level].subarray(start, end);
}

/** @param {Section} section @param {Uint32Array} places @param {number} level blocks are 2^level wide */
function keepFirstInBlock({ data, width }, places, level) {
  const seen = new Uint32Array((width >> level) + 1);
  let band = -1;
  return places.filter((place) => {
    const row = Math.floor(place / width);
    if (row >> level !== band) seen.fill(0);
    band = row >> level;
    const block = (place - row * width) >> level;
    const isNew = !((seen[block] >> data[place]) & 1);
    seen[block] |= 1 << data[place];
    return isNew;
  });
}

/** @param {Uint32Array} ascending @param {number} limit */
function countBefore(ascending, limit) {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
