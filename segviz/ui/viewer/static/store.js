/** The arrays of one case. Each is fetched once, and all later drawing needs no server. */
/** @import {CodedBox, Objects, Outlines, Overlap, Overview, Path, SideCodes, Skeleton, Surface, TauStop, ThresholdStops, ViewerScene, Votes} from "./types.js" */
import { Stack } from "./stack.js";
import { fetchPayload } from "./wire.js";

/** What a scene is about: a label, or one object of it. @param {ViewerScene} scene */
export function nameSubject({ label, chosenObject }) {
  return `${label} ${chosenObject?.key ?? ""}`;
}

export class Store {
  /** @type {?Stack} */ image = null;
  /** @type {?Stack} */ map = null;
  /** @type {Stack[]} */ labelVolumes = [];
  pending = 0;
  hasFailed = false;
  /** @type {Map<string, any>} */
  #payloads = new Map();
  /** @type {Record<string, ?string | undefined>} */
  #urls = {};
  /** The addresses in the last scene, whose panels may have been others. */
  #named = {};
  #subject = "";
  #closing = new AbortController();
  #streams = 0;
  /** @type {(name: string) => void} */
  onArrival = () => {};

  /** @returns {Overlap | undefined} */
  get overlap() {
    return this.#payloads.get("overlap");
  }

  /** @returns {Overview | undefined} */
  get overview() {
    return this.#payloads.get("overview");
  }

  /** @returns {Votes | undefined} */
  get votes() {
    return this.#payloads.get("votes");
  }

  /** @returns {Outlines | undefined} */
  get outlines() {
    return this.#payloads.get("outlines");
  }

  /** @returns {SideCodes | undefined} */
  get sides() {
    return this.#payloads.get("sides");
  }

  /** @returns {ThresholdStops | undefined} */
  get thresholdStops() {
    return this.#payloads.get("threshold stops");
  }

  /** @param {number} position of a panel @returns {Skeleton | undefined} */
  getSkeleton(position) {
    return this.#payloads.get(`skeletons ${position}`);
  }

  /** @param {number} position of a panel @returns {Surface | undefined} */
  getSurface(position) {
    return this.#payloads.get(`surfaces ${position}`);
  }

  /** @param {number} position of a panel @returns {CodedBox | undefined} */
  getRims(position) {
    return this.#payloads.get(`rims ${position}`);
  }

  /** @param {number} position of a panel @returns {Path | undefined} */
  getPath(position) {
    return this.#payloads.get(`paths ${position}`);
  }

  /** @param {number} position of a panel @returns {Objects | undefined} */
  getObjects(position) {
    return this.#payloads.get(`objects ${position}`);
  }

  /** @param {number} position of a panel @returns {TauStop[]} */
  getTauStops(position) {
    return this.#payloads.get(`tau stops ${position}`)?.stops ?? [];
  }

  /** Fetch the payloads that a scene names anew. Those of another label go at once. @param {ViewerScene} scene */
  follow(scene) {
    /** @type {Record<string, ?string | undefined>} */
    const urls = { overlap: scene.masks.url };
    scene.panels.forEach((panel, position) => {
      urls[`${panel.evidence} ${position}`] = panel.url;
      urls[`tau stops ${position}`] = panel.tauStopsUrl;
    });
    Object.assign(urls, { sides: scene.sides?.url, "threshold stops": scene.map?.stopsUrl });
    for (const name of Object.keys({ ...this.#named, ...urls })) {
      const url = urls[name];
      if (this.#urls[name] === url) continue;
      this.#urls[name] = url;
      if (!url || nameSubject(scene) !== this.#subject) this.#payloads.delete(name);
      if (url) this.fetch(name, url, (payload) => this.#payloads.set(name, payload));
    }
    this.#named = urls;
    this.#subject = nameSubject(scene);
    /** @param {?Stack | undefined} kept @param {string} url */
    const keepStack = (kept, url, channels = 1) =>
      kept?.url === url ? kept : new Stack(url, scene.space, channels);
    this.image = scene.image && keepStack(this.image, scene.image.url, scene.image.channels);
    this.map = scene.map && keepStack(this.map, scene.map.url);
    this.labelVolumes =
      scene.labels?.urls.map((url, side) => keepStack(this.labelVolumes[side], url)) ?? [];
  }

  /** What is costly comes only once it is looked at. @param {"overview" | "votes" | "outlines"} name @param {string} url */
  askFor(name, url) {
    if (this.#urls[name] === url) return;
    this.#payloads.delete(name);
    this.fetch(name, url, (payload) => this.#payloads.set(name, payload));
  }

  /** Of several fetches under one name only the latest counts. @param {string} name @param {string} url @param {(payload: any) => void} take */
  fetch(name, url, take) {
    this.#urls[name] = url;
    const isWanted = () => this.#urls[name] === url;
    this.#track(name, isWanted, async () => {
      const payload = await fetchPayload(url, this.#closing.signal);
      if (isWanted()) take(payload);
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
      const [next] = open.sort((a, b) => a.measureGap(index) - b.measureGap(index));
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
    return [this.image, this.map, ...this.labelVolumes].filter((stack) => stack !== null);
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
