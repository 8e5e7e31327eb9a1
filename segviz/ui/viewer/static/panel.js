/** One panel: its headline, its canvas and its legend. */

/** @import {Camera} from "./camera.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {PanelView} from "./views.js" */
import { annotate, markFocus } from "./annotations.js";
import { getBackdrop } from "./backdrop.js";
import { createButton, getContext, createElement, setPressed, setText } from "./dom.js";
import { listenToPointer } from "./gestures.js";
import { Legend } from "./legend.js";
import { Overlay } from "./overlay.js";

export class Panel {
  canvas = createElement("canvas", "canvas", { tabIndex: 0, role: "img" });
  marker = createElement("div", "marker", { hidden: true });
  overlay = new Overlay();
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
    this.enlarge = createButton("⤢", `Enlarge this panel (${position + 1})`, () =>
      viewer.toggleEnlarged(position),
    );
    Object.assign(this.enlarge, {
      className: "sv-corner",
      ariaLabel: `Enlarge panel ${position + 1}`,
    });
    const { title, value, fraction, detail, warning } = this.texts;
    this.heading = createElement(
      "div",
      "heading",
      {},
      createElement("div", "score", { role: "heading", ariaLevel: "2" }, title, " ", value),
    );
    this.stage = createElement("div", "stage", {}, this.canvas, this.marker, this.enlarge);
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
    listenToPointer(this.canvas, viewer, position);
  }

  /** @param {PanelView} view */
  describe({ headline, isStale, followsTau }) {
    this.followsTau = Boolean(followsTau);
    for (const [name, text] of Object.entries(headline)) {
      setText(this.texts[/** @type {keyof typeof headline} */ (name)], text);
    }
    this.canvas.ariaLabel = `${headline.title} ${headline.value}`;
    this.root.classList.toggle("sv-stale", Boolean(isStale));
    setPressed(this.enlarge, this.viewer.state.enlarged === this.position);
  }

  /** @param {PanelView} view @param {Camera} camera */
  draw(view, camera) {
    const { viewer, canvas, overlay } = this;
    if (canvas.width !== camera.width || canvas.height !== camera.height) {
      Object.assign(canvas, { width: camera.width, height: camera.height });
    }
    const inputs = [viewer.edition, view.followsTau && viewer.state.tau].join();
    if (inputs === this.#drawn) return;
    this.#drawn = inputs;
    const context = getContext(canvas);
    context.drawImage(getBackdrop(viewer, camera), 0, 0);
    overlay.clear(camera);
    const { overlap } = viewer.store;
    this.legend.update(view, overlap ? view.draw(context, overlay, camera, overlap) : {});
    viewer.brush?.draw(context, camera);
    markFocus(context, camera, viewer);
    annotate(context, camera, viewer.plane, viewer.space.unit);
  }

  /** Mirror the pointer of another panel. @param {?{x: number, y: number, panel: number}} pointer */
  point(pointer) {
    this.marker.hidden = !pointer || pointer.panel === this.position;
    if (pointer) this.marker.style.translate = `${pointer.x}px ${pointer.y}px`;
  }
}
