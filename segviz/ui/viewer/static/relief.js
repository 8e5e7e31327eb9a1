/** A panel's picture in the 3D view: its layers in colour, and what lies under a spot. */

/** @import {Projection} from "./projection.js" */
/** @import {Layer} from "./solids.js" */
/** @import {Spot} from "./viewer.js" */
import { drawColourBar } from "./annotations.js";
import { getContext } from "./dom.js";
import { formatShort } from "./numbers.js";
import { packColour, parseColour } from "./overlay.js";
import { EMPTY } from "./splats.js";

const REACH = 6; // CSS pixels by which a click may miss a thin branch

export class Relief {
  /** @type {Layer[]} */
  layers = [];
  #canvas = document.createElement("canvas");
  #pixels = new ImageData(1, 1);

  /** @param {CanvasRenderingContext2D} context @param {Projection} projection @param {Layer[]} layers @param {string} backdrop */
  draw(context, { width, height }, layers, backdrop) {
    this.layers = layers;
    if (this.#pixels.width !== width || this.#pixels.height !== height) {
      Object.assign(this.#canvas, { width, height });
      this.#pixels = new ImageData(width, height);
    }
    const words = new Int32Array(this.#pixels.data.buffer);
    words.fill(packColour(parseColour(backdrop), 1));
    for (const layer of layers) paintLayer(words, layer);
    if (context.canvas.width === width) {
      context.putImageData(this.#pixels, 0, 0);
      return;
    }
    getContext(this.#canvas).putImageData(this.#pixels, 0, 0);
    context.drawImage(this.#canvas, 0, 0, context.canvas.width, context.canvas.height);
  }

  /** @param {CanvasRenderingContext2D} context @param {Projection} projection @param {string} unit */
  drawScale(context, projection, unit) {
    const scale = this.layers.at(-1)?.scale;
    if (scale)
      drawColourBar(context, projection, scale.ramps, `≥ ${formatShort(scale.top)} ${unit}`, 34);
  }

  /** @param {Spot} spot @param {Projection} projection @returns {?{voxel: number[], text: string}} */
  pick(spot, projection) {
    const [x, y, reach] = [spot.x, spot.y, REACH].map((at) => Math.floor(at * projection.ratio));
    for (const { splats, findVoxel, describe } of this.layers.toReversed()) {
      const pixel = splats.findPixel(x, y, reach);
      if (pixel < 0) continue;
      const point = splats.points[pixel];
      if (point >= 0) return { voxel: findVoxel(point), text: describe(point) };
      const [column, row] = [pixel % splats.width, Math.floor(pixel / splats.width)];
      const place = projection.unproject(column + 0.5, row + 0.5, splats.depths[pixel]);
      return { voxel: place.map(Math.floor), text: "on the cut" };
    }
    return null;
  }
}

/** @param {Int32Array} words @param {Layer} layer */
function paintLayer(words, { splats: { points, shades }, tones, colours }) {
  const packed = Int32Array.from(colours, (colour) => packColour(colour, 0));
  for (let pixel = 0, size = words.length; pixel < size; pixel++) {
    const point = points[pixel];
    if (point === EMPTY) continue;
    const colour = packed[point >= 0 ? tones[point] : EMPTY - point];
    const shade = (256 * shades[pixel]) | 0;
    // Red and blue lie far enough apart to be scaled in one product.
    words[pixel] =
      ((Math.imul(colour & 0xff00ff, shade) >>> 8) & 0xff00ff) |
      ((((colour & 0xff00) * shade) >>> 8) & 0xff00) |
      0xff000000;
  }
}
