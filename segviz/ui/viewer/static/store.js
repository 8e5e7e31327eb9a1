/** The arrays of one case. Each is fetched once, and all later drawing needs no server. */

/** @import {Overlap, Scene, Skeleton, Stop, Surface} from "./types.js" */
import { Stack } from "./stack.js";
import { fetchPart } from "./wire.js";

export class Store {
  /** @type {?Overlap} */ overlap = null;
  /** @type {?Skeleton} */ skeleton = null;
  /** @type {?Surface} */ surface = null;
  /** @type {?{stops: Stop[]}} */ ladder = null;
  pending = 0;
  hasFailed = false;
  /** @type {Record<string, ?string>} */
  #urls = {};
  #closing = new AbortController();
  #isStreaming = false;

  /** @param {Scene} scene @param {(part: string) => void} onArrival */
  constructor(scene, onArrival) {
    this.onArrival = onArrival;
    this.image = scene.image && new Stack(scene.image.url, scene.space, scene.image.channels);
    this.labelMaps = scene.labels?.urls.map((url) => new Stack(url, scene.space)) ?? [];
  }

  /** Fetch the parts that a scene names anew. Old ones go at once: they belong to other numbers. @param {Scene} scene */
  follow(scene) {
    const { overlap, skeleton, surface } = scene;
    const urls = {
      overlap: overlap.url,
      skeleton: skeleton.url,
      surface: surface.url,
      ladder: surface.ladderUrl,
    };
    for (const [name, url] of Object.entries(urls)) {
      if (this.#urls[name] === url) continue;
      this.#urls[name] = url;
      Object.assign(this, { [name]: null });
      if (!url) continue;
      this.#track(name, async () => {
        const part = await fetchPart(url, this.#closing.signal);
        if (this.#urls[name] === url) Object.assign(this, { [name]: part });
      });
    }
  }

  /** Bring in the image and the label maps, outwards from wherever the viewer is. @param {() => number} currentSlice */
  stream(currentSlice) {
    if (this.#isStreaming) return;
    this.#isStreaming = true;
    const stacks = [...(this.image ? [this.image] : []), ...this.labelMaps];
    const work = async () => {
      for (;;) {
        const index = currentSlice();
        const open = stacks.filter((stack) => stack.waiting.size);
        if (!open.length) return;
        open.sort((a, b) => a.gap(index) - b.gap(index));
        await open[0].fetchNearest(index, this.#closing.signal);
        this.onArrival("slab");
      }
    };
    this.#track("stacks", () => Promise.all([work(), work()]));
  }

  close() {
    this.#closing.abort();
  }

  /** @param {string} name @param {() => Promise<unknown>} work */
  async #track(name, work) {
    this.pending++;
    await work().catch(() => (this.hasFailed = true));
    this.pending--;
    if (!this.#closing.signal.aborted) this.onArrival(name);
  }
}
