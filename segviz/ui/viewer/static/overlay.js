/** A canvas-sized buffer with one bit per category, coloured in one pass. Nothing is smoothed. */

/** @import {Camera} from "./camera.js" */
/** @import {Category, Patch, Section} from "./types.js" */
import { findSamplesUnder } from "./camera.js";
import { getContext } from "./dom.js";
import { thinPlaces } from "./thinning.js";

/** Code 0 is no category, so its bit is free to mark evidence from other slices. */
export const FAINT = 1;
const FAINT_OPACITY = 0.42;

export class Overlay {
  bits = new Uint32Array(0);
  canvas = document.createElement("canvas");
  #pixels = new ImageData(1, 1);
  // Asking the ImageData for its size is slow enough to show in a frame.
  #width = 0;
  #height = 0;

  /** @param {Camera} camera */
  clear({ width, height }) {
    if (width === this.#width && height === this.#height) {
      this.bits.fill(0);
      return;
    }
    Object.assign(this.canvas, { width, height });
    this.#pixels = new ImageData(width, height);
    [this.#width, this.#height] = [width, height];
    this.bits = new Uint32Array(width * height);
  }

  /** @param {Section} section @param {Camera} camera @param {Uint32Array} bitsOf by the section's values */
  fillCodes({ data, ...patch }, camera, bitsOf) {
    const { bits } = this;
    this.#visitRows(patch, camera, (columns, source, target) => {
      for (let x = 0; x < columns.length; x++)
        bits[target + x] |= bitsOf[data[source + columns[x]]];
    });
  }

  /** @param {Section} section @param {Camera} camera @param {number} limit @param {number} bit */
  fillUpTo({ data, ...patch }, camera, limit, bit) {
    const { bits } = this;
    this.#visitRows(patch, camera, (columns, source, target) => {
      for (let x = 0; x < columns.length; x++)
        if (data[source + columns[x]] <= limit) bits[target + x] |= bit;
    });
  }

  /**
   * Zoomed out, sampling skips voxels. Draw each skipped one that has no like pixel beside it:
   * every error shows, and errors do not swamp what is right.
   * @param {Section} section
   * @param {Uint32Array} places ascending indices into the section
   * @param {Camera} camera
   * @param {Uint32Array} bitsOf
   * @param {number} standIns bits of which any one nearby will do
   */
  keepVisible(section, places, camera, bitsOf, standIns = 0) {
    const { bits } = this;
    const { width, height, x0, y0, dx, dy, ratio } = camera;
    for (const place of thinPlaces(section, places, camera)) {
      const row = Math.floor(place / section.width);
      const x = Math.floor(x0 + (section.x + place - row * section.width + 0.5) * dx);
      const y = Math.floor(y0 + (section.y + row + 0.5) * dy);
      const bit = bitsOf[section.data[place]];
      if (!bit || x < 1 || y < 1 || x >= width - 1 || y >= height - 1) continue;
      let near = 0;
      for (let i = (y - 1) * width + x, line = 0; line < 3; line++, i += width) {
        near |= bits[i - 1] | bits[i] | bits[i + 1];
      }
      if (!(near & (bit | standIns))) this.fillBox(x + 0.5, y + 0.5, ratio, ratio, bit, ~standIns);
    }
  }

  /** A box by its centre, at least one pixel large. @param {number} x @param {number} y @param {number} width @param {number} height @param {number} bit */
  fillBox(x, y, width, height, bit, keep = -1) {
    const columns = this.#width;
    const rows = this.#height;
    const left = Math.round(x - width / 2);
    const top = Math.round(y - height / 2);
    const right = Math.min(columns, Math.max(left + 1, Math.round(x + width / 2)));
    const bottom = Math.min(rows, Math.max(top + 1, Math.round(y + height / 2)));
    const { bits } = this;
    for (let row = Math.max(0, top); row < bottom; row++) {
      for (let i = row * columns + Math.max(0, left); i < row * columns + right; i++) {
        bits[i] = (bits[i] & keep) | bit;
      }
    }
  }

  /** Keep only the rim of what is filled. @param {number} thickness in pixels */
  outline(thickness) {
    const filled = this.bits.slice();
    const row = thickness * this.#width;
    for (let i = 0; i < filled.length; i++) {
      if (
        filled[i] &&
        filled[i - thickness] &&
        filled[i + thickness] &&
        filled[i - row] &&
        filled[i + row]
      )
        this.bits[i] = 0;
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {(bits: number) => number} colourOf */
  drawOn(context, colourOf) {
    const { bits } = this;
    const colours = new Int32Array(this.#pixels.data.buffer);
    let last = 0;
    let colour = 0;
    for (let i = 0, length = bits.length; i < length; i++) {
      if (bits[i] !== last) colour = colourOf((last = bits[i])) | 0;
      colours[i] = colour;
    }
    getContext(this.canvas).putImageData(this.#pixels, 0, 0);
    context.drawImage(this.canvas, 0, 0);
  }

  /** @param {Patch} section @param {Camera} camera @param {(columns: Int32Array, source: number, target: number) => void} fill */
  #visitRows(section, camera, fill) {
    const columns = findSamplesUnder(camera.columns, section.x, section.width, section.step);
    const rows = findSamplesUnder(camera.rows, section.y, section.height, section.step);
    const first = columns.findIndex((column) => column >= 0);
    const covered = columns.filter((column) => column >= 0);
    rows.forEach(
      (row, y) => row >= 0 && fill(covered, row * section.width, y * camera.width + first),
    );
  }
}

/**
 * The colour of any set of categories, later codes over earlier ones.
 * @param {Record<string, Category>} categories
 * @param {number} strength scales every opacity
 */
export function makeMixer(categories, strength) {
  const layers = Object.values(categories).sort((a, b) => a.code - b.code);
  const known = new Map([[0, 0]]);
  /** @param {number} bits */
  return (bits) => {
    const before = known.get(bits);
    if (before !== undefined) return before;
    let [mixed, cover] = [[0, 0, 0], 0];
    for (const { code, colour, opacity } of layers) {
      if (!((bits >> code) & 1)) continue;
      const alpha =
        Math.min(1, opacity * strength) * (bits & FAINT && opacity === 1 ? FAINT_OPACITY : 1);
      mixed = parseColour(colour).map((value, i) => value * alpha + mixed[i] * (1 - alpha));
      cover += alpha * (1 - cover);
    }
    const colour = packColour(
      mixed.map((value) => value / (cover || 1)),
      cover,
    );
    known.set(bits, colour);
    return colour;
  };
}

/** @param {string} colour as #rrggbb */
export function parseColour(colour) {
  return [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16));
}

/** One pixel of an ImageData. @param {number[]} channels @param {number} alpha */
export function packColour(channels, alpha) {
  return new Int32Array(new Uint8ClampedArray([...channels, 255 * alpha]).buffer)[0];
}

/** The colour at some share of the way along a ramp. @param {number[][]} ramp @param {number} share */
export function blendColours(ramp, share) {
  const place = share * (ramp.length - 1);
  const low = Math.min(Math.floor(place), ramp.length - 2);
  return ramp[low].map((value, i) => value + (ramp[low + 1][i] - value) * (place - low));
}
