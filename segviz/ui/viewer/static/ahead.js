/** The next row of a queue, fetched while the reviewer still looks at the open one. */

/** @import {ViewerScene} from "./types.js" */
import { RUNNING } from "./insist.js";
import { Store } from "./store.js";
import { fetchPayload } from "./wire.js";

const BUSY = `${RUNNING}, .sv-viewer[aria-busy=true], .sv-explanation[aria-busy=true]:not([hidden])`;
const LOOK_MILLISECONDS = 25;
const CHECK_MILLISECONDS = 1000; // past this, the row may as well come the usual way
const CHECK = 1; // the piece that says whether the scene still holds

/** @typedef {{scene: ViewerScene, store: Store}} Prepared */

class RowAhead {
  /** The id of the row that the bar names. */
  named = "";
  /** Puts a prepared row on screen. @type {(prepared: Prepared, serial: number) => void} */
  onShow = () => {};
  /** @type {?string} */
  #url = null;
  /** @type {?Prepared} */
  #prepared = null;
  #dropping = new AbortController();

  /**
   * Prepare the scene at this address, in place of any other.
   * @param {?string} url
   * @param {string} [from] the row that it follows, which the reviewer may only be passing
   */
  follow(url, from = "") {
    if (url === this.#url) return;
    this.#dropping.abort();
    this.#prepared?.store.close();
    [this.#url, this.#prepared, this.#dropping] = [url, null, new AbortController()];
    // Whatever has gone wrong is reported when the row is opened.
    if (url) this.#prepare(url, from, this.#dropping.signal).catch(() => {});
  }

  /**
   * Show the named row if it is the prepared one, once the server has found its files and settings
   * unchanged. Any step ends the preparing, so a key that is held down leaves no work behind.
   * @param {number} serial of the step
   * @returns {Promise<void>} which settles when the row is drawn, or is known not to be
   */
  async step(serial) {
    const [url, prepared] = [this.#url, this.#prepared];
    this.#prepared = null;
    this.follow(null);
    const isWanted = () => prepared?.scene.row === this.named && !prepared.store.hasFailed;
    if (url && prepared && isWanted() && (await isCurrent(url)) && isWanted()) {
      this.onShow(prepared, serial);
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    } else prepared?.store.close();
  }

  /** @param {string} url @param {string} from @param {AbortSignal} signal */
  async #prepare(url, from, signal) {
    const isCalm = () => this.named === from && !document.querySelector(BUSY);
    // The open row comes first. One calm look could fall between two of its runs.
    for (let calm = 0; calm < 2; calm = isCalm() ? calm + 1 : 0) {
      await new Promise((resolve) => setTimeout(resolve, LOOK_MILLISECONDS));
      signal.throwIfAborted();
    }
    /** @type {{scene?: ViewerScene}} */
    const { scene } = await fetchPayload(url, signal);
    if (!scene || signal.aborted) return;
    const store = new Store();
    store.follow(scene);
    store.stream(() => store.overlap?.opening[0] ?? 0);
    this.#prepared = { scene, store };
  }
}

/** @param {string} url @returns {Promise<boolean>} */
function isCurrent(url) {
  return fetchPayload(url, AbortSignal.timeout(CHECK_MILLISECONDS), CHECK).then(
    (answer) => answer.isCurrent,
    () => false,
  );
}

export const ahead = new RowAhead();
