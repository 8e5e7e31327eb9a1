/** The next row of a queue, fetched and drawn off the page while the open one is looked at. */

/** @import {ViewerScene} from "./types.js" */
import { steps } from "./steps.js";
import { Store } from "./store.js";
import { Viewer } from "./viewer.js";
import { fetchPayload } from "./wire.js";

const BUSY = ".sv-viewer[aria-busy=true], .sv-explanation[aria-busy=true]:not([hidden])";
const LOOK_MILLISECONDS = 25;
const REST_MILLISECONDS = 200; // since the last gesture, which drawing must not interrupt
const CHECK_MILLISECONDS = 1000; // past this, the row may as well come the usual way
const CHECK = 1; // the piece that says whether the scene still holds

let handledAt = -Infinity;
for (const type of ["wheel", "input", "keydown", "pointermove"])
  addEventListener(
    type,
    (event) => {
      const isHover = event instanceof PointerEvent && !event.buttons;
      if (!isHover) handledAt = event.timeStamp;
    },
    { capture: true, passive: true },
  );

export class RowAhead {
  /** @type {?{scene: ViewerScene, store: Store, viewer?: Viewer}} */
  #prepared = null;
  #dropping = new AbortController();

  /** @param {string} url of its scene @param {Viewer} open the viewer of the row before it */
  constructor(url, open) {
    this.url = url;
    // Whatever has gone wrong is reported when the row is opened.
    this.#prepare(open).catch(() => {});
  }

  /**
   * Give up its viewer if the bar names this row, and the server finds its files and settings
   * unchanged. Either way the preparing ends.
   * @returns {Promise<?Viewer>}
   */
  async take() {
    this.#dropping.abort();
    const prepared = this.#prepared;
    const isWanted = () => prepared?.scene.row === steps.named && !prepared.store.hasFailed;
    if (prepared && isWanted() && (await this.#isCurrent()) && isWanted())
      return prepared.viewer ?? new Viewer(prepared.scene, prepared.store);
    this.drop();
    return null;
  }

  drop() {
    this.#dropping.abort();
    this.#prepared?.store.close();
    this.#prepared?.viewer?.close();
  }

  /** @param {Viewer} open */
  async #prepare(open) {
    const { signal } = this.#dropping;
    // The open row's panels and findings come first. A row that is only passed prepares nothing.
    await this.#waitUntil(() => steps.named === open.scene.row && !document.querySelector(BUSY));
    /** @type {{scene?: ViewerScene}} */
    const { scene } = await fetchPayload(this.url, signal);
    if (!scene || signal.aborted) return;
    const store = new Store();
    this.#prepared = { scene, store };
    store.follow(scene);
    store.stream(() => 0);
    await this.#waitUntil(
      () => !store.pending && performance.now() - handledAt > REST_MILLISECONDS,
    );
    if (!open.root.isConnected) return;
    this.#prepared.viewer = new Viewer(scene, store);
    this.#prepared.viewer.drawAhead(open.panelSize);
  }

  /** It must hold twice, as one look could fall between two fetches. @param {() => boolean} isReady */
  async #waitUntil(isReady) {
    for (let looks = 0; looks < 2; looks = isReady() ? looks + 1 : 0) {
      await new Promise((resolve) => setTimeout(resolve, LOOK_MILLISECONDS));
      this.#dropping.signal.throwIfAborted();
    }
  }

  /** @returns {Promise<boolean>} */
  #isCurrent() {
    return fetchPayload(this.url, AbortSignal.timeout(CHECK_MILLISECONDS), CHECK).then(
      (answer) => answer.isCurrent,
      () => false,
    );
  }
}
