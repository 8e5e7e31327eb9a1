/** The state of one case on screen, and everything that changes it. */

/** @import {View} from "./camera.js" */
/** @import {LatePanel, LateSentence, Ruler, Target, ViewerScene} from "./types.js" */
import { Brush } from "./brush.js";
import { Camera, frameExtent } from "./camera.js";
import { createElement, fitCanvas, setText } from "./dom.js";
import { announceArrival } from "./arrival.js";
import { ExplanationView } from "./explanation.js";
import { Frame } from "./frame.js";
import { insist } from "./insist.js";
import { listenToKeys } from "./keys.js";
import { clamp } from "./numbers.js";
import { makeMixer } from "./overlay.js";
import { Panel } from "./panel.js";
import { describePlace } from "./readout.js";
import { readVoxel } from "./slicing.js";
import { Store } from "./store.js";
import { Strip } from "./strip.js";
import { TauControls } from "./tau.js";
import { ThresholdControls } from "./threshold.js";
import { Toolbar } from "./toolbar.js";
import { keepViewpoint, restoreViewpoint } from "./viewpoint.js";
import { MODES } from "./views.js";

/** @typedef {{x: number, y: number}} Spot CSS pixels from a canvas's corner */

const USUAL_OPACITY = 0.8;
const MOST_PIXELS_PER_VOXEL = 160;

export class Viewer {
  state = {
    plane: 0,
    position: [0, 0, 0],
    /** Until the user zooms or pans, the view follows the structure. @type {?View} */
    view: null,
    /** @type {?number} */
    enlarged: null,
    /** @type {keyof typeof MODES} */
    mode: "metrics",
    /** @type {Set<string>} */
    hidden: new Set(),
    opacity: USUAL_OPACITY,
    showsOverlays: true,
    showsImage: true,
    smoothsImage: true,
    inColour: false,
    dimsImage: true,
    window: [0, 1],
    /** @type {?number} */
    tau: null,
    isTauShared: true,
    showsCurve: false,
    threshold: 0.5,
    /** What was last flown to. @type {?{target: Target, ruler?: Ruler}} */
    focus: null,
  };
  /** @type {?(Spot & {panel: number})} */
  pointer = null;
  /** Rises with every change but that of tau, which only some panels draw. */
  edition = 0;
  /** Tells Python. @type {(name: string, value: unknown) => void} */
  report = () => {};
  /** The foreground label whose worst slice was last gone to. @type {?number} */
  #visited = null;
  #isWindowChosen = false;
  #isScheduled = false;
  #closing = new AbortController();

  /** @param {ViewerScene} scene */
  constructor(scene) {
    this.scene = scene;
    this.space = scene.space;
    this.codes = Object.fromEntries(
      Object.entries(scene.categories).map(([name, { code }]) => [name, code]),
    );
    this.store = new Store((name) => this.#takeArrival(name));
    this.frame = new Frame(this);
    this.brush = scene.sketch && new Brush(this);
    /** @type {Panel[]} */
    this.panels = [];
    this.thresholdControls = new ThresholdControls(this);
    this.toolbar = new Toolbar(this);
    this.strip = new Strip(this);
    this.tauControls = new TauControls(this);
    this.explanation = new ExplanationView(this);
    this.readout = createElement("output", "readout", { ariaLive: "off" });
    this.sentence = createElement("p", "sentence");
    this.grid = createElement("div", "panels", {}, this.strip.root, this.readout);
    this.root = createElement(
      "div",
      "viewer",
      {},
      this.toolbar.root,
      this.grid,
      this.sentence,
      this.explanation.root,
    );
    this.root.classList.toggle("sv-volume", this.space.isVolume);
    this.resizing = new ResizeObserver(() => this.change({}));
    this.resizing.observe(this.grid);
    listenToKeys(this, this.#closing.signal);
    this.#takeTau(scene);
    this.state.threshold = scene.map?.threshold ?? this.state.threshold;
    this.state.mode = scene.mode ?? (scene.map?.isAttention ? "map" : "metrics");
    this.#fitPanels(MODES[this.state.mode].listViews(this).length);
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
    if (scene.label !== before.label) this.#reveal();
    if (scene.image && !this.#isWindowChosen)
      this.state.window = scene.image.windows[scene.lesson ? "Full range" : scene.image.opening];
    this.store.follow(scene);
    if (this.store.overlap) this.#fetchTheRest();
    this.change({});
  }

  /** The views that this case has. */
  get modes() {
    const names = /** @type {(keyof typeof MODES)[]} */ (Object.keys(MODES));
    return names.filter((name) => (name !== "map" && name !== "sides") || this.scene[name]);
  }

  showNextMode() {
    const { modes } = this;
    this.change({ mode: modes[(modes.indexOf(this.state.mode) + 1) % modes.length] });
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
    return !this.state.hidden.has(name);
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
    if (Object.keys(changes).join() !== "tau") this.edition++;
    this.root.ariaBusy = "true";
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      this.#render();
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
    if (this.store.overlap) this.showSlice(this.store.overlap.worst[this.plane.normal]);
  }

  /** @param {string} name */
  toggleLayer(name) {
    if (!this.state.hidden.delete(name)) this.state.hidden.add(name);
    this.change({});
  }

  /** @param {number} position */
  toggleEnlarged(position) {
    if (position >= this.panels.length) return;
    this.change({ enlarged: this.state.enlarged === position ? null : position });
  }

  /** @param {Target} target @param {Ruler} [ruler] */
  flyTo(target, ruler) {
    const view = frameExtent(
      target,
      this.space,
      this.plane,
      this.#canvas.width,
      this.#canvas.height,
    );
    this.change({ view, position: target.peak, focus: { target, ruler } });
    this.#reveal();
  }

  fit() {
    const whole = { zoom: 1, centre: this.space.shape.map((length) => length / 2) };
    this.change({ view: this.state.view ? null : whole, focus: null });
  }

  /** @param {number} factor @param {Spot} [spot] stays where it is */
  zoomBy(factor, spot) {
    const { zoom, centre } = this.#chooseView();
    const most = Math.max(1, (zoom * MOST_PIXELS_PER_VOXEL) / this.#makeCamera().voxelSize);
    const next = clamp(zoom * factor, 0.5, most);
    const fixed = spot ? this.locate(spot) : centre;
    const moved = centre.map((value, axis) => fixed[axis] + ((value - fixed[axis]) * zoom) / next);
    this.#look(next, moved.with(this.plane.normal, centre[this.plane.normal]));
  }

  /** @param {number} x @param {number} y */
  panBy(x, y) {
    const { zoom, centre } = this.#chooseView();
    const [from, to] = [this.locate({ x: 0, y: 0 }), this.locate({ x, y })];
    this.#look(
      zoom,
      centre.map((value, axis) => value + from[axis] - to[axis]),
    );
  }

  /** @param {number[]} window level and width */
  setWindow(window) {
    this.#isWindowChosen = true;
    this.change({ window });
  }

  /** @param {number} x @param {number} y */
  adjustWindow(x, y) {
    const [level, width] = this.state.window;
    this.setWindow([level + (y * width) / 300, width * Math.exp(x / 200)]);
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

  /** @param {Spot} spot */
  aimAt(spot) {
    const position = this.locate(spot).map((value, axis) =>
      clamp(Math.floor(value), 0, this.space.shape[axis] - 1),
    );
    this.change({ position });
  }

  /** The reference's and the prediction's label. @param {number[]} voxel */
  findLabelsAt(voxel) {
    return this.store.labelVolumes.map(
      (volume) => this.scene.labels?.entries[(readVoxel(volume, voxel)?.[0] ?? 0) - 1],
    );
  }

  /** @param {Spot} spot */
  selectLabelAt(spot) {
    const entry = this.findLabelsAt(this.locate(spot).map(Math.floor)).find(Boolean);
    if (entry) this.report("label", entry.label);
  }

  /** @param {Viewer["pointer"]} pointer */
  point(pointer) {
    this.pointer = pointer;
    for (const panel of this.panels) panel.point(pointer);
    const trouble = this.store.hasFailed
      ? "Some of the picture did not arrive. Reload the page."
      : "";
    const waiting = this.store.pending ? "Loading…" : "";
    setText(
      this.readout,
      trouble || (pointer ? describePlace(this, this.locate(pointer)) : waiting),
    );
  }

  /** @param {ViewerScene} scene @param {ViewerScene} [before] */
  #takeTau(scene, before) {
    // An answer to an earlier gesture must not pull the slider out of the user's hand.
    const isHeld = scene.label === before?.label && this.tauControls.slider.matches(":active");
    if (!isHeld)
      Object.assign(this.state, { tau: scene.tau.value, isTauShared: scene.tau.isShared });
  }

  /** @param {string} name */
  #takeArrival(name) {
    const { overlap } = this.store;
    const { label } = this.scene;
    if (name === "overlap" && overlap) {
      // The background is a switch on the same view; another label is another place.
      if (this.#visited === null || (label && label !== this.#visited)) {
        Object.assign(this.state, {
          position: this.store.sides?.worst ?? overlap.worst,
          view: null,
          focus: null,
        });
        if (this.#visited === null && this.scene.viewKey) restoreViewpoint(this);
        this.#visited = label;
      }
      this.#fetchTheRest();
    }
    if (name === "sides" && this.store.sides?.worst) this.state.position = this.store.sides.worst;
    // The tables are of use even if the picture is lost.
    if (this.store.hasFailed) announceArrival(this.scene.masks.url);
    this.change({});
  }

  /** After the first picture: the volumes, the slower scores one by one, then the findings. */
  #fetchTheRest() {
    const { scene, store } = this;
    store.stream(() => this.state.position[0]);
    const [next, ...pendingUrls] = scene.pendingUrls;
    this.explanation.follow(next ? null : scene.explanationUrl);
    if (!next) {
      announceArrival(scene.masks.url);
      return;
    }
    store.fetch("late", next, (/** @type {LatePanel | LateSentence} */ late) => {
      if (this.scene.pendingUrls[0] !== next) return;
      const { panels } = this.scene;
      const more = "panel" in late ? { panels: panels.with(late.position, late.panel) } : late;
      this.show({ ...this.scene, ...more, pendingUrls });
    });
  }

  /** Modes differ in their number of panels. @param {number} count */
  #fitPanels(count) {
    if (count === this.panels.length) return;
    for (const panel of this.panels.splice(count)) panel.root.remove();
    while (this.panels.length < count) {
      const panel = new Panel(this, this.panels.length);
      this.panels.push(panel);
      this.strip.root.before(panel.root);
    }
    if ((this.state.enlarged ?? 0) >= count) this.state.enlarged = null;
    this.grid.style.setProperty("--columns", String(count));
  }

  /** @param {number} zoom @param {number[]} centre */
  #look(zoom, centre) {
    this.change({
      view: { zoom, centre: centre.map((value, axis) => clamp(value, 0, this.space.shape[axis])) },
    });
  }

  #reveal() {
    this.panels[this.state.enlarged ?? 0].stage.scrollIntoView({
      block: "nearest",
      behavior: "smooth",
    });
  }

  get #canvas() {
    return this.panels[this.state.enlarged ?? 0].canvas;
  }

  #chooseView() {
    const { sides, overlap } = this.store;
    const whole = { origin: [0, 0, 0], shape: this.space.shape };
    const structure = this.scene.fitsWhole ? whole : (sides ?? overlap?.structure ?? whole);
    return (
      this.state.view ??
      frameExtent(structure, this.space, this.plane, this.#canvas.width, this.#canvas.height)
    );
  }

  #makeCamera() {
    const { width, height, clientWidth } = this.#canvas;
    return new Camera(
      this.space,
      this.plane,
      this.#chooseView(),
      width,
      height,
      Math.round((100 * width) / (clientWidth || width)) / 100,
    );
  }

  /** @param {Spot} spot */
  locate({ x, y }) {
    const camera = this.#makeCamera();
    const [right, down] = camera.toSlice(x * camera.ratio, y * camera.ratio);
    return this.state.position.with(this.plane.right, right).with(this.plane.down, down);
  }

  #render() {
    const { state, scene, store } = this;
    const views = MODES[state.mode].listViews(this);
    this.#fitPanels(views.length);
    this.root.classList.toggle("sv-enlarged", state.enlarged !== null);
    this.panels.forEach((panel, position) => {
      panel.root.hidden = state.enlarged !== null && state.enlarged !== position;
      panel.describe(views[position]);
    });
    setText(this.sentence, scene.sentence);
    this.sentence.hidden = !scene.sentence || Boolean(scene.lesson) || state.mode === "sides";
    this.sentence.classList.toggle(
      "sv-stale",
      state.tau !== scene.tau.value || this.previewedStop >= 0,
    );
    this.toolbar.update();
    this.tauControls.update();
    this.thresholdControls.update();
    this.brush?.update();
    this.strip.update();
    const before = [this.#canvas.width, this.#canvas.height].join();
    fitCanvas(this.#canvas);
    if (before !== [this.#canvas.width, this.#canvas.height].join()) this.edition++;
    const camera = this.#makeCamera();
    for (const panel of this.panels)
      if (!panel.root.hidden) panel.draw(views[panel.position], camera);
    this.point(this.pointer);
    if (scene.viewKey && store.overlap) keepViewpoint(this);
    this.root.dataset.row = store.overlap || store.hasFailed ? scene.row : "";
    const threshold = scene.map?.threshold ?? state.threshold;
    const isAhead = state.tau !== scene.tau.value || Math.abs(state.threshold - threshold) > 1e-9;
    this.root.dataset.ahead = String(isAhead);
    this.root.ariaBusy = String(store.pending > 0);
  }
}
