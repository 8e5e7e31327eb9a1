/** The state of one case on screen, and everything that changes it. */

/** @import {Focus} from "./state.js" */
/** @import {Panel} from "./panel.js" */
/** @import {LatePanel, LateSentence, ViewerScene} from "./types.js" */
import { LabelList } from "./all_labels.js";
import { Brush } from "./brush.js";
import { createElement, setText } from "./dom.js";
import { announceArrival } from "./arrival.js";
import { ExplanationView } from "./explanation.js";
import { Frame } from "./frame.js";
import { host } from "./host.js";
import { insist } from "./insist.js";
import { listenToKeys } from "./keys.js";
import { clamp } from "./numbers.js";
import { OrbitNavigator } from "./orbit.js";
import { ObjectControls } from "./object_controls.js";
import { OrbitBar } from "./orbit_bar.js";
import { makeMixer } from "./overlay.js";
import { fitPanels, render } from "./render.js";
import { SliceNavigator } from "./slice_navigator.js";
import { USUAL_OPACITY, makeState } from "./state.js";
import { Store, nameSubject } from "./store.js";
import { Strip } from "./strip.js";
import { TauControls } from "./tau.js";
import { ThresholdControls } from "./threshold.js";
import { Toolbar } from "./toolbar.js";
import { restoreViewpoint } from "./viewpoint.js";
import { MODES } from "./views.js";

/** @typedef {{clientWidth: number, clientHeight: number}} Size in CSS pixels */
/** @typedef {{x: number, y: number}} Spot CSS pixels from a canvas's corner */

export class Viewer {
  state = makeState();
  /** @type {?(Spot & {panel: number})} */
  pointer = null;
  /** Rises with every change but that of tau, which only some panels draw. */
  edition = 0;
  /** Tells Python. @type {(name: string, value: unknown) => void} */
  report = () => {};
  /** The foreground label, or the object, that was last gone to. @type {?string} */
  #visited = null;
  /** A label that was opened by a click on it, where the view is to stay. @type {?number} */
  #clicked = null;
  /** While it is drawn off the page, the size that its panels will have. @type {?Size} */
  #expectedSize = null;
  #isWindowChosen = false;
  #isScheduled = false;
  #closing = new AbortController();

  /** @param {ViewerScene} scene @param {Store} [store] one that has fetched the scene ahead */
  constructor(scene, store = new Store()) {
    this.scene = scene;
    this.space = scene.space;
    this.codes = Object.fromEntries(
      Object.entries(scene.categories).map(([name, { code }]) => [name, code]),
    );
    this.store = store;
    store.onArrival = (name) => this.#takeArrival(name);
    this.frame = new Frame(this);
    this.slices = new SliceNavigator(this);
    this.orbit = new OrbitNavigator(this);
    this.brush = scene.sketch && new Brush(this);
    /** @type {Panel[]} */
    this.panels = [];
    this.thresholdControls = new ThresholdControls(this);
    this.toolbar = new Toolbar(this);
    this.strip = new Strip(this);
    this.orbitBar = new OrbitBar(this);
    this.labelList = new LabelList(this);
    this.objectControls = new ObjectControls(this);
    this.tauControls = new TauControls(this);
    this.explanation = new ExplanationView(this);
    this.readout = createElement("output", "readout", { ariaLive: "off" });
    this.sentence = createElement("p", "sentence");
    this.grid = createElement(
      "div",
      "panels",
      {},
      this.strip.root,
      this.orbitBar.root,
      this.readout,
    );
    this.root = createElement(
      "div",
      "viewer",
      {},
      this.toolbar.root,
      this.objectControls.bar,
      this.grid,
      this.sentence,
      this.labelList.root,
      this.explanation.root,
    );
    this.root.classList.toggle("sv-volume", this.space.isVolume);
    this.resizing = new ResizeObserver(() => this.grid.clientWidth && this.#scheduleFrame());
    this.resizing.observe(this.grid);
    listenToKeys(this, this.#closing.signal);
    this.#takeTau(scene);
    this.#takeShape(scene);
    this.state.threshold = scene.map?.threshold ?? this.state.threshold;
    this.state.mode = scene.mode ?? (scene.map?.isAttention ? "map" : "metrics");
    fitPanels(this, MODES[this.state.mode].listViews(this).length);
    if (scene.lesson) {
      this.root.classList.add("sv-lesson", `sv-${scene.lesson}`);
      Object.assign(this.state, { smoothsImage: false, dimsImage: false });
    }
    this.root.classList.toggle("sv-sketch", Boolean(scene.sketch));
  }

  /** Take a scene of the same case. @param {ViewerScene} scene */
  show(scene) {
    const before = this.scene;
    this.scene = scene;
    if (scene.label !== before.label || scene.tau.value !== before.tau.value)
      this.#takeTau(scene, before);
    const isCutAnew = scene.map && scene.map.threshold !== before.map?.threshold;
    if (scene.map && isCutAnew && !this.thresholdControls.slider.matches(":active"))
      this.state.threshold = scene.map.threshold;
    const isShapeNews = before.isElongated === null && scene.isElongated !== null;
    if (scene.label !== before.label || isShapeNews) this.#takeShape(scene);
    if (nameSubject(scene) !== nameSubject(before)) this.reveal();
    const opensAll = scene.mode === "labels";
    if (opensAll !== (before.mode === "labels") && opensAll !== (this.state.mode === "labels"))
      this.#enterMode(opensAll ? "labels" : "metrics");
    if (scene.image && !this.#isWindowChosen)
      this.state.window = scene.image.windows[scene.lesson ? "Full range" : scene.image.opening];
    this.store.follow(scene);
    if (this.store.overlap && this.#visited === null) this.#takeArrival("overlap");
    else if (this.store.overlap) this.#fetchTheRest();
    this.change({});
  }

  /** Draw the scene before the viewer is in the page. @param {Size} size of the panels there */
  drawAhead({ clientWidth, clientHeight }) {
    this.#expectedSize = { clientWidth, clientHeight };
    this.show(this.scene);
  }

  /** Join the page. Panels that were drawn ahead at the right size stay as they are. @param {HTMLElement} parent */
  enter(parent) {
    const isDrawn = this.#expectedSize && this.store.overlap;
    this.#expectedSize = null;
    parent.append(this.root);
    if (isDrawn) this.#fetchTheRest();
    else this.show(this.scene);
    this.#scheduleFrame();
  }

  /** The views that this case has. */
  get modes() {
    const names = /** @type {(keyof typeof MODES)[]} */ (Object.keys(MODES));
    const { sides, map, labels, lesson, votesUrl: votes } = this.scene;
    const offered = { sides, map, votes, labels: labels && !lesson, metrics: true, plain: true };
    return names.filter((name) => offered[name]);
  }

  showNextMode() {
    const { modes } = this;
    this.chooseMode(modes[(modes.indexOf(this.state.mode) + 1) % modes.length]);
  }

  /** On Inspect the list of labels has "All labels" too, so Python is told. @param {keyof typeof MODES} mode */
  chooseMode(mode) {
    const isShown = mode === "labels";
    const isNews = isShown !== (this.state.mode === "labels") && !this.scene.row;
    this.#enterMode(mode);
    if (!isNews) return;
    insist(
      () => this.report("overview", { isShown }),
      () =>
        (this.scene.mode === "labels") === isShown ||
        this.state.mode !== mode ||
        !this.root.isConnected,
    );
  }

  /** @param {number} plane */
  choosePlane(plane) {
    this.change({ plane, ...(this.isIn3d ? { wants3d: false } : {}) });
  }

  choose3d() {
    if (!MODES[this.state.mode].has3d) this.chooseMode("metrics");
    this.change({ wants3d: true });
  }

  showNextPlane() {
    const { planes, isVolume } = this.space;
    const next = this.isIn3d ? 0 : this.state.plane + 1;
    if (next === planes.length && isVolume && MODES[this.state.mode].has3d) this.choose3d();
    else this.choosePlane(next % planes.length);
  }

  get isIn3d() {
    const { scene, state, space } = this;
    const isWanted = state.wants3d ?? (scene.isElongated === true && !scene.lesson);
    return isWanted && space.isVolume && MODES[state.mode].has3d;
  }

  get navigator() {
    return this.isIn3d ? this.orbit : this.slices;
  }

  /** The canvas whose size all panels take. */
  get canvas() {
    return this.panels[this.state.enlarged ?? 0].canvas;
  }

  /** @returns {Size} */
  get panelSize() {
    return this.#expectedSize ?? this.canvas;
  }

  /** The errors of the label on show, or of all labels. */
  get errorPicture() {
    return this.state.mode === "labels" ? this.store.overview : this.store.overlap;
  }

  /** The layers that are switched off. What is hidden to see inside in 3D still shows on slices. */
  get hidden() {
    return this.isIn3d ? this.state.hiddenIn3d : this.state.hidden;
  }

  /** Which stop the threshold is at, while the masks from Python are still those of another. */
  get previewedStop() {
    const { overlap, thresholdStops } = this.store;
    const { threshold } = this.state;
    if (!thresholdStops || !overlap || threshold === overlap.threshold) return -1;
    return thresholdStops.stops.findIndex((stop) => stop.threshold === threshold);
  }

  close() {
    this.#closing.abort();
    this.store.close();
    this.explanation.close();
    this.resizing.disconnect();
    this.root.remove();
  }

  get plane() {
    return this.space.planes[this.state.plane];
  }

  get index() {
    return this.state.position[this.plane.normal];
  }

  get strength() {
    return this.state.showsOverlays ? this.state.opacity / USUAL_OPACITY : 0;
  }

  /** @param {string} name */
  isShown(name) {
    return !this.hidden.has(name);
  }

  /** A category's bit, or 0 while it is switched off. @param {string} name */
  getBit(name) {
    return this.isShown(name) ? 1 << this.codes[name] : 0;
  }

  getShownBits() {
    return Object.keys(this.codes).reduce((bits, name) => bits | this.getBit(name), 0);
  }

  mix(boldness = 1) {
    return this.frame.keep(`mixer ${boldness}`, [this.strength], () =>
      makeMixer(this.scene.categories, this.strength * boldness),
    );
  }

  /** @param {Partial<Viewer["state"]>} changes */
  change(changes) {
    Object.assign(this.state, changes);
    // A slider redraws only the panels that follow it.
    const changed = Object.keys(changes).join();
    if (changed !== "tau" && (changed !== "iou" || this.isIn3d)) this.edition++;
    this.#scheduleFrame();
  }

  #scheduleFrame() {
    this.root.ariaBusy = "true";
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      render(this);
      if (this.grid.clientWidth || this.#closing.signal.aborted) return;
      // Hidden canvases are drawn as dots. If the page shows them again within this frame, as
      // Jupyter does for a new theme, only a fresh observation notices.
      this.resizing.unobserve(this.grid);
      this.resizing.observe(this.grid);
    });
  }

  /** @param {number} index */
  showSlice(index) {
    const { normal } = this.plane;
    this.change({
      position: this.state.position.with(normal, clamp(index, 0, this.space.shape[normal] - 1)),
    });
  }

  showWorstSlice() {
    this.choosePlane(this.state.plane);
    if (this.errorPicture) this.showSlice(this.errorPicture.worst[this.plane.normal]);
  }

  /** @param {string} name */
  toggleLayer(name) {
    if (!this.hidden.delete(name)) this.hidden.add(name);
    this.change({});
  }

  /** @param {number} position */
  toggleEnlarged(position) {
    if (position >= this.panels.length) return;
    this.change({ enlarged: this.state.enlarged === position ? null : position });
  }

  /** @param {Focus} focus */
  flyTo(focus) {
    this.navigator.flyTo(focus);
    this.reveal();
  }

  /** @param {number[]} window level and width */
  setWindow(window) {
    this.#isWindowChosen = true;
    this.change({ window });
  }

  /** @param {number} tau @param {{isFinal: boolean}} gesture */
  setTau(tau, { isFinal }) {
    this.change({ tau });
    if (!isFinal) return;
    insist(
      () => this.report("tau", { value: tau, forAll: this.state.isTauShared }),
      () => this.scene.tau.value === tau || this.state.tau !== tau || !this.root.isConnected,
    );
  }

  /** @param {number} label @param {{staysHere?: boolean}} [options] */
  openLabel(label, { staysHere = false } = {}) {
    this.#clicked = staysHere ? label : null;
    // The panels keep all labels until they have this one, and never show another in between.
    if (this.state.mode === "labels" && label === this.scene.label) {
      this.chooseMode("metrics");
      this.#visitLabel();
      this.reveal();
    } else this.report("label", label);
  }

  /** @param {Viewer["pointer"]} pointer */
  point(pointer) {
    this.pointer = pointer;
    for (const panel of this.panels) panel.point(pointer);
    const trouble = this.store.hasFailed
      ? `Some of the picture did not arrive. ${host.remedyForLoss}`
      : "";
    const panel = this.panels[pointer?.panel ?? 0];
    const waiting = this.store.pending ? "Loading…" : "";
    setText(
      this.readout,
      trouble || (pointer && panel ? this.navigator.describe(pointer, panel) : waiting),
    );
  }

  /** @param {ViewerScene} scene @param {ViewerScene} [before] */
  #takeTau(scene, before) {
    // An answer to an earlier gesture must not pull the slider out of the user's hand.
    const isHeld = scene.label === before?.label && this.tauControls.slider.matches(":active");
    if (!isHeld)
      Object.assign(this.state, { tau: scene.tau.value, isTauShared: scene.tau.isShared });
  }

  /** The skeleton of a blob is a tangle when all its slices are seen at once. @param {ViewerScene} scene */
  #takeShape(scene) {
    this.state.hidden[scene.isElongated ? "delete" : "add"]("ELSEWHERE");
    this.state.band = null;
    if (this.state.mode === "labels" && scene.mode !== "labels") this.state.mode = "metrics";
  }

  /** All labels fill more of the picture than one, so each gets its own framing. @param {keyof typeof MODES} mode */
  #enterMode(mode) {
    const isReframed = (mode === "labels") !== (this.state.mode === "labels");
    this.change({ mode, ...(isReframed ? { view: null, focus: null } : {}) });
  }

  /** Go to where the label shows its errors, unless the user has pointed at a place on it. */
  #visitLabel() {
    const { overlap, sides } = this.store;
    if (overlap && this.#clicked !== this.scene.label)
      this.state.position = sides?.worst ?? overlap.opening;
    this.#clicked = null;
    this.change({
      view: null,
      focus: null,
      cut: 0,
      turn: { ...this.state.turn, zoom: 1, centre: null },
    });
  }

  /** @param {string} name */
  #takeArrival(name) {
    const { overlap } = this.store;
    const { isBackground } = this.scene;
    const subject = nameSubject(this.scene);
    if (name === "overlap" && overlap) {
      // The background is a switch on the same view; another label is another place.
      if (this.#visited === null || (!isBackground && subject !== this.#visited)) {
        this.#visitLabel();
        if (this.#visited === null && this.scene.viewKey) restoreViewpoint(this);
        this.#visited = subject;
      }
      this.#fetchTheRest();
    }
    if (name === "sides" && this.store.sides?.worst) this.state.position = this.store.sides.worst;
    // The tables are of use even if the picture is lost.
    if (this.store.hasFailed) this.#announceArrival();
    this.change({});
  }

  /** After the first picture: the volumes, the slower scores one by one, then the findings. */
  #fetchTheRest() {
    const { scene, store } = this;
    store.stream(() => this.state.position[0]);
    const [next, ...pendingUrls] = scene.pendingUrls;
    this.explanation.follow(next ? null : scene.explanationUrl);
    if (!next) {
      this.#announceArrival();
      return;
    }
    store.fetch("late", next, (/** @type {LatePanel | LateSentence} */ late) => {
      if (this.scene.pendingUrls[0] !== next) return;
      const { panels } = this.scene;
      const more = "panel" in late ? { panels: panels.with(late.position, late.panel) } : late;
      this.show({ ...this.scene, ...more, isElongated: late.isElongated, pendingUrls });
    });
  }

  #announceArrival() {
    if (!this.#expectedSize) announceArrival(this.scene.masks.url);
  }

  reveal() {
    this.panels[this.state.enlarged ?? 0].stage.scrollIntoView({
      block: "nearest",
      behavior: "smooth",
    });
  }
}
