/** One panel: its headline, its canvas and its legend. */

/** @import {Camera} from "./camera.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {PanelView} from "./views.js" */
import { annotate, markFocus } from "./annotations.js";
import { getBackdrop } from "./backdrop.js";
import { createButton, getContext, createElement, setPressed, setText } from "./dom.js";
import { listenToPointer } from "./gestures.js";
import { Inset } from "./inset.js";
import { insist } from "./insist.js";
import { Legend } from "./legend.js";
import { drawOutlines } from "./outlines.js";
import { Overlay } from "./overlay.js";
import { Projection } from "./projection.js";
import { Relief } from "./relief.js";

export class Panel {
  canvas = createElement("canvas", "canvas", { tabIndex: 0, role: "img" });
  marker = createElement("div", "marker", { hidden: true });
  overlay = new Overlay();
  relief = new Relief();
  caution = createElement("div", "caution");
  picker = createElement("select", "picker", { title: "Show another metric in this panel" });
  /** Whether its score depends on the tau slider. */
  followsTau = false;
  #drawn = "";
  texts = {
    title: createElement("span", "title"),
    value: createElement("span", "value"),
    fraction: createElement("div", "fraction"),
    detail: createElement("div", "fraction"),
    warning: createElement("div", "warning"),
  };

  /** @param {Viewer} viewer @param {number} position */
  constructor(viewer, position) {
    this.viewer = viewer;
    this.position = position;
    this.legend = new Legend(viewer);
    this.inset = new Inset(viewer);
    this.picker.ariaLabel = `Metric of panel ${position + 1}`;
    this.picker.onchange = () => this.#askForMetric(this.picker.value);
    this.enlarge = createButton("⤢", `Enlarge this panel (${position + 1})`, () =>
      viewer.toggleEnlarged(position),
    );
    Object.assign(this.enlarge, {
      className: "sv-corner",
      ariaLabel: `Enlarge panel ${position + 1}`,
    });
    const { title, value, fraction, detail, warning } = this.texts;
    const name = createElement("span", "name", {}, title, this.picker);
    this.heading = createElement(
      "div",
      "heading",
      {},
      createElement("div", "score", { role: "heading", ariaLevel: "2" }, name, " ", value),
    );
    this.stage = createElement(
      "div",
      "stage",
      {},
      this.canvas,
      this.marker,
      this.caution,
      this.enlarge,
    );
    const head = createElement("header", "head", {}, this.heading, fraction, detail);
    this.root = createElement(
      "section",
      "panel",
      {},
      head,
      this.stage,
      createElement("footer", "foot", {}, this.legend.root, warning),
    );
    this.root.style.setProperty("--column", String(position + 1));
    listenToPointer(this);
  }

  /** @param {PanelView} view */
  describe({ headline, isStale, followsTau, caution }) {
    this.followsTau = Boolean(followsTau);
    for (const [name, text] of Object.entries(headline)) {
      setText(this.texts[/** @type {keyof typeof headline} */ (name)], text);
    }
    this.canvas.ariaLabel = `${headline.title} ${headline.value}`;
    this.root.classList.toggle("sv-stale", Boolean(isStale));
    setPressed(this.enlarge, this.viewer.state.enlarged === this.position);
    setText(this.caution, caution ?? "");
    this.#offerMetrics();
  }

  #offerMetrics() {
    const { scene, state, frame } = this.viewer;
    this.picker.hidden = state.mode !== "metrics" || !scene.metricChoices.length;
    frame.keep(`choices ${this.position}`, [this, JSON.stringify(scene.metricChoices)], () =>
      this.picker.replaceChildren(
        ...scene.metricChoices.map(
          ({ spec, title, panels }) =>
            new Option(title, spec, false, panels.includes(this.position)),
        ),
      ),
    );
  }

  /** @param {string} spec */
  #askForMetric(spec) {
    const { viewer, position } = this;
    const isShown = () =>
      viewer.scene.metricChoices.some(
        (each) => each.spec === spec && each.panels.includes(position),
      );
    // The keys are needed for the picture, and in a cohort for the verdict.
    this.picker.blur();
    insist(
      () => viewer.report("metric", { position, spec }),
      () => isShown() || this.picker.value !== spec || !this.root.isConnected,
    );
  }

  /** @param {PanelView} view @param {Camera | Projection} camera */
  draw(view, camera) {
    const { viewer, canvas } = this;
    const { width, height } = viewer.canvas;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const iou = viewer.store.getObjects(this.position) && viewer.state.iou;
    const inputs = [viewer.edition, view.followsTau && viewer.state.tau, iou].join();
    if (inputs === this.#drawn) return;
    this.#drawn = inputs;
    this.inset.hide();
    if (camera instanceof Projection) this.#drawRelief(view, camera);
    else this.#drawSlice(view, camera);
  }

  /** @param {PanelView} view @param {Camera} camera */
  #drawSlice(view, camera) {
    const { viewer, overlay } = this;
    const { overlap } = viewer.store;
    const context = getContext(this.canvas);
    context.drawImage(getBackdrop(viewer, camera), 0, 0);
    overlay.clear(camera);
    this.legend.update(view, overlap ? view.draw(context, overlay, camera, overlap) : {});
    drawOutlines(context, camera, viewer, view.outlined);
    viewer.brush?.draw(context, camera);
    markFocus(context, camera, viewer);
    if (overlap) view.magnify?.(context, this.inset, camera, overlap);
    annotate(context, camera, viewer.space.unit);
  }

  /** @param {PanelView} view @param {Projection} projection */
  #drawRelief(view, projection) {
    const { viewer, relief } = this;
    const { overlap } = viewer.store;
    const context = getContext(this.canvas);
    // A new threshold is another mask, which only Python can give.
    const layers = overlap && viewer.previewedStop < 0 ? view.sculpt?.(projection, overlap) : null;
    relief.draw(context, projection, layers ?? [], viewer.scene.backdrop);
    this.legend.update(view, {});
    const sharp = viewer.orbit.makeCamera(false);
    relief.drawScale(context, sharp, viewer.space.unit);
    markFocus(context, sharp, viewer);
    annotate(context, sharp, viewer.space.unit);
  }

  /** Mirror the pointer of another panel. @param {?{x: number, y: number, panel: number}} pointer */
  point(pointer) {
    this.marker.hidden = !pointer || pointer.panel === this.position;
    if (pointer) this.marker.style.translate = `${pointer.x}px ${pointer.y}px`;
  }
}
