/** A magnified corner that shows the worst spot, where the tau-band is too thin to be seen. */

/** @import {Viewer, Spot} from "./viewer.js" */
/** @import {Surface} from "./types.js" */
import { writeLabel } from "./annotations.js";
import { drawBackdrop } from "./backdrop.js";
import { Camera } from "./camera.js";
import { getContext } from "./dom.js";
import { Overlay } from "./overlay.js";

const TAU_PIXELS = 9; // CSS pixels that tau takes in the inset
const LEAST_MAGNIFICATION = 3;
const SHARE = 0.44; // of the panel's shorter side
const [MARGIN, CLEARANCE] = [6, 38]; // from the edge, and from the buttons and the scale bar

export class Inset {
  magnification = 1;
  /** @type {?{x: number, y: number, camera: Camera}} */
  #shown = null;
  #corner = 0;
  #canvas = document.createElement("canvas");
  #overlay = new Overlay();

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  hide() {
    this.#shown = null;
  }

  /** The place that the inset shows at a spot, if the spot is on it. @param {Spot} spot */
  findPlace(spot) {
    if (!this.#shown) return null;
    const { camera, x, y } = this.#shown;
    const [left, top] = [spot.x * camera.ratio - x, spot.y * camera.ratio - y];
    if (Math.min(left, top) < 0 || Math.max(left, top) > camera.width) return null;
    const { state, plane } = this.viewer;
    const [right, down] = camera.toSlice(left, top);
    return state.position.with(plane.right, right).with(plane.down, down);
  }

  /**
   * @param {CanvasRenderingContext2D} context @param {Camera} camera
   * @param {Surface} surface @param {Uint32Array} elements those on show @param {number} limit
   * @param {(context: CanvasRenderingContext2D, overlay: Overlay, camera: Camera) => void} draw
   */
  draw(context, camera, surface, elements, limit, draw) {
    const { viewer } = this;
    const { space, plane } = viewer;
    const length = Math.max(limit, Math.min(space.spacing[plane.down], space.spacing[plane.right]));
    this.magnification = Math.round((TAU_PIXELS * camera.ratio) / (length * camera.scale));
    const side = Math.round(SHARE * Math.min(camera.width, camera.height));
    // A panel that has left the page has no size.
    if (this.magnification < LEAST_MAGNIFICATION || !side) return;
    const marks = listMarks(viewer, camera, surface, elements);
    const spot = findWorstSpot(marks, limit, side / this.magnification / 2);
    if (!spot) return;
    const [right, down] = camera.toSlice(spot.x, spot.y);
    const centre = viewer.state.position.with(plane.right, right).with(plane.down, down);
    const whole = new Camera(space, plane, { zoom: 1, centre }, side, side);
    const zoom = (this.magnification * camera.scale) / whole.scale;
    const close = new Camera(space, plane, { zoom, centre }, side, side, camera.ratio, "inset");
    if (this.#canvas.width !== side) Object.assign(this.#canvas, { width: side, height: side });
    drawBackdrop(getContext(this.#canvas), viewer, close);
    this.#overlay.clear(close);
    draw(getContext(this.#canvas), this.#overlay, close);
    const corner = this.#chooseCorner(camera, side, marks, spot);
    this.#shown = { ...corner, camera: close };
    context.drawImage(this.#canvas, corner.x, corner.y);
    this.#drawFrames(context, camera.ratio, corner, side, spot);
  }

  /** The corner that hides least. It stays where it is unless another is much better. @param {Camera} camera @param {number} side @param {Mark[]} marks @param {Spot} spot */
  #chooseCorner({ width, height, ratio }, side, marks, spot) {
    const [left, right] = [MARGIN * ratio, width - side - MARGIN * ratio];
    const bottom = height - side - CLEARANCE * ratio;
    const corners = [
      { x: left, y: MARGIN * ratio },
      { x: right, y: CLEARANCE * ratio },
      { x: left, y: bottom },
      { x: right, y: bottom },
    ];
    const room = side / this.magnification;
    const costs = corners.map(({ x, y }, corner) => {
      /** @param {Spot} place */
      const covers = (place, margin = 0) =>
        Math.max(Math.abs(place.x - x - side / 2), Math.abs(place.y - y - side / 2)) <
        side / 2 + margin;
      const hidden = marks.filter((mark) => covers(mark)).length + 1;
      return covers(spot, room / 2) ? Infinity : hidden * (corner === this.#corner ? 0.6 : 1);
    });
    this.#corner = costs.indexOf(Math.min(...costs));
    return corners[this.#corner];
  }

  /** @param {CanvasRenderingContext2D} context @param {number} ratio @param {Spot} corner @param {number} side @param {Spot} spot */
  #drawFrames(context, ratio, { x, y }, side, spot) {
    const half = side / this.magnification / 2;
    /** @param {number} value @param {number} middle @param {number} reach */
    const within = (value, middle, reach) =>
      Math.min(Math.max(value, middle - reach), middle + reach);
    const from = [within(spot.x, x + side / 2, side / 2), within(spot.y, y + side / 2, side / 2)];
    const to = [within(from[0], spot.x, half), within(from[1], spot.y, half)];
    const path = new Path2D(`M${from} L${to}`);
    path.rect(x, y, side, side);
    path.rect(spot.x - half, spot.y - half, 2 * half, 2 * half);
    Object.assign(context, { strokeStyle: "#000", lineWidth: 3.5 * ratio }).stroke(path);
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 1.25 * ratio }).stroke(path);
    const text = `Worst spot, ${this.magnification}×`;
    writeLabel(context, text, x + 6 * ratio, y + side - 11 * ratio, ratio, "left");
  }
}

/** @typedef {Spot & {distance: number}} Mark */

/** The elements that are in view, in the canvas's pixels. @param {Viewer} viewer @param {Camera} camera @param {Surface} surface @param {Uint32Array} elements */
function listMarks({ plane }, { x0, y0, dx, dy, width, height }, { points, distances }, elements) {
  /** @type {Mark[]} */
  const marks = [];
  const stride = Math.ceil(elements.length / 40_000);
  for (let k = 0; k < elements.length; k += stride) {
    const x = x0 + points[3 * elements[k] + plane.right] * dx;
    const y = y0 + points[3 * elements[k] + plane.down] * dy;
    if (x >= 0 && y >= 0 && x < width && y < height)
      marks.push({ x, y, distance: distances[elements[k]] });
  }
  return marks;
}

/**
 * Where much boundary lies beyond the limit, beside some that is within it: there the band shows,
 * and the boundary is seen to leave it. If none is beyond, it is the place that comes closest.
 * @param {Mark[]} marks @param {number} limit @param {number} cell half the width of the spot
 * @returns {?Spot}
 */
function findWorstSpot(marks, limit, cell) {
  /** @type {Map<number, {within: number, beyond: number, x: number, y: number}>} */
  const windows = new Map();
  for (const { x, y, distance } of marks) {
    // Each mark lies in four overlapping windows of two cells by two.
    const first = Math.floor(y / cell) * 4096 + Math.floor(x / cell);
    for (const key of [first, first + 1, first + 4096, first + 4097]) {
      let sums = windows.get(key);
      if (!sums) windows.set(key, (sums = { within: 0, beyond: 0, x: 0, y: 0 }));
      const isBeyond = distance > limit;
      sums[isBeyond ? "beyond" : "within"]++;
      if (isBeyond) [sums.x, sums.y] = [sums.x + x, sums.y + y];
    }
  }
  let [worst, most] = [marks.reduce((a, b) => (b.distance > a.distance ? b : a), marks[0]), 0];
  for (const { within, beyond, x, y } of windows.values()) {
    const score = beyond * Math.sqrt(Math.min(within, 2 * beyond) + 0.1);
    if (score > most) [worst, most] = [{ x: x / beyond, y: y / beyond, distance: 0 }, score];
  }
  return worst ?? null;
}
