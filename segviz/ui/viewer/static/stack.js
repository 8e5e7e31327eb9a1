/** A volume of the whole grid that arrives slab by slab, nearest to the viewer first. */

/** @import {Space, Values} from "./types.js" */
import { fetchPayload } from "./wire.js";

export class Stack {
  origin = [0, 0, 0];
  /** Rises with every slab, so that a cached slice can tell that it is stale. */
  arrivals = 0;
  /** @type {Values[]} */
  #sheets = [];

  /** @param {string} url @param {Space} space @param {number} channels */
  constructor(url, space, channels = 1) {
    this.url = url;
    this.shape = space.shape;
    this.depth = space.slabDepth;
    this.channels = channels;
    const slabs = Math.ceil(this.shape[0] / this.depth);
    this.waiting = new Set(Array.from({ length: slabs }, (_, slab) => slab));
  }

  /** @param {number} index */
  getSheet(index) {
    return this.#sheets[index];
  }

  /** How many slabs from a slice the nearest missing one is. @param {number} index */
  measureGap(index) {
    return Math.abs(this.#findNearest(index) - Math.floor(index / this.depth));
  }

  /** @param {number} index @param {AbortSignal} signal */
  async fetchNearest(index, signal) {
    const slab = this.#findNearest(index);
    this.waiting.delete(slab);
    const { values } = await fetchPayload(this.url, signal, slab);
    const size = this.shape[1] * this.shape[2] * this.channels;
    for (let sheet = 0; sheet * size < values.length; sheet++) {
      this.#sheets[slab * this.depth + sheet] = values.subarray(sheet * size, (sheet + 1) * size);
    }
    this.arrivals++;
  }

  /** @param {number} index */
  #findNearest(index) {
    const here = Math.floor(index / this.depth);
    return [...this.waiting].reduce((a, b) => (Math.abs(b - here) < Math.abs(a - here) ? b : a));
  }
}
