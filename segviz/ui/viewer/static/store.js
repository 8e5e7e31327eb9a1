/** The arrays of one case. Each is fetched once, and all later drawing needs no server. */
/** @import {Cuts, Extent, Overlap, Scene, Skeleton, Stop, Surface} from "./types.js" */
import { Stack } from "./stack.js";
import { fetchPart } from "./wire.js";

export class Store {
  /** @type {?Overlap} */ overlap = null;
  /** @type {?Skeleton} */ skeleton = null;
  /** @type {?Surface} */ surface = null;
  /** @type {?{stops: Stop[]}} */ ladder = null;
  /** @type {?Cuts} */ cuts = null;
  /** @type {?(Extent & {codes: Uint8Array, worst: ?number[]})} */ sides = null;
  /** @type {?Stack} */ image = null;
  /** @type {?Stack} */ map = null;
  /** @type {Stack[]} */ labelMaps = [];
  pending = 0;
  hasFailed = false;
  /** @type {Record<string, ?string | undefined>} */
  #urls = {};
  /** @type {?number} */
  #label = null;
  #closing = new AbortController();
  #streams = 0;

  /** @param {(part: string) => void} onArrival */
  constructor(onArrival) {
    this.onArrival = onArrival;
  }

  /** Fetch the parts that a scene names anew. Those of another label go at once. @param {Scene} scene */
  follow(scene) {
    const urls = {
      overlap: scene.overlap.url,
      skeleton: scene.skeleton.url,
      surface: scene.surface.url,
      ladder: scene.surface.ladderUrl,
      sides: scene.sides?.url,
      cuts: scene.map?.stopsUrl,
    };
    for (const [name, url] of Object.entries(urls)) {
      if (this.#urls[name] === url) continue;
      this.#urls[name] = url;
      if (!url || scene.label !== this.#label) Object.assign(this, { [name]: null });
      if (url) this.fetch(name, url, (part) => Object.assign(this, { [name]: part }));
    }
    this.#label = scene.label;
    /** @param {?Stack | undefined} kept @param {string} url */
    const stack = (kept, url, channels = 1) =>
      kept?.url === url ? kept : new Stack(url, scene.space, channels);
    this.image = scene.image && stack(this.image, scene.image.url, scene.image.channels);
    this.map = scene.map && stack(this.map, scene.map.url);
    this.labelMaps = scene.labels?.urls.map((url, side) => stack(this.labelMaps[side], url)) ?? [];
  }

  /** Of several fetches under one name only the latest counts. @param {string} name @param {string} url @param {(part: any) => void} take */
  fetch(name, url, take) {
    this.#urls[name] = url;
    const isWanted = () => this.#urls[name] === url;
    this.#track(name, isWanted, async () => {
      const part = await fetchPart(url, this.#closing.signal);
      if (isWanted()) take(part);
    });
  }

  /** Bring in the whole-grid volumes, outwards from wherever the viewer is. @param {() => number} currentSlice */
  async stream(currentSlice) {
    if (this.#streams >= 2) return;
    this.#streams++;
    this.stream(currentSlice);
    while (!this.#closing.signal.aborted) {
      const index = currentSlice();
      const open = this.#stacks.filter((stack) => stack.waiting.size);
      const [next] = open.sort((a, b) => a.gap(index) - b.gap(index));
      if (!next) break;
      await this.#track(
        "slab",
        () => this.#stacks.includes(next),
        () => next.fetchNearest(index, this.#closing.signal),
      );
    }
    this.#streams--;
  }

  close() {
    this.#closing.abort();
  }

  get #stacks() {
    return [this.image, this.map, ...this.labelMaps].filter((stack) => stack !== null);
  }

  /** @param {string} name @param {() => boolean} isWanted @param {() => Promise<unknown>} work */
  async #track(name, isWanted, work) {
    this.pending++;
    const hasArrived = await work().then(
      () => true,
      () => false,
    );
    if (isWanted()) this.hasFailed = !hasArrived || (this.hasFailed && name !== "overlap");
    this.pending--;
    if (!this.#closing.signal.aborted) this.onArrival(name);
  }
}
