/** One panel: its headline, its canvas and its legend. */

/** @import {Camera} from "./camera.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {PanelView} from "./views.js" */
import { annotate, markFocus } from "./annotations.js";
import { backdropOf } from "./backdrop.js";
import { button, contextOf, element, setPressed, setText } from "./dom.js";
import { listenToPointer } from "./gestures.js";
import { Legend } from "./legend.js";
import { Overlay } from "./overlay.js";

export class Panel {
  canvas = element("canvas", "canvas", { tabIndex: 0, role: "img" });
  marker = element("div", "marker", { hidden: true });
  overlay = new Overlay();
  #drawn = "";
  texts = {
    title: element("span", "title"),
    value: element("span", "value"),
    fraction: element("div", "fraction"),
    detail: element("div", "fraction"),
    warning: element("div", "warning"),
  };

  /** @param {Viewer} viewer @param {number} position */
  constructor(viewer, position) {
    this.viewer = viewer;
    this.position = position;
    this.legend = new Legend(viewer);
    this.enlarge = button("⤢", `Enlarge this panel (${position + 1})`, () =>
      viewer.toggleEnlarged(position),
    );
    Object.assign(this.enlarge, {
      className: "sv-corner",
      ariaLabel: `Enlarge panel ${position + 1}`,
    });
    const { title, value, fraction, detail, warning } = this.texts;
    this.heading = element(
      "div",
      "heading",
      {},
      element("div", "score", { role: "heading", ariaLevel: "2" }, title, " ", value),
    );
    this.stage = element("div", "stage", {}, this.canvas, this.marker, this.enlarge);
    const head = element("header", "head", {}, this.heading, fraction, detail);
    this.root = element(
      "section",
      "panel",
      {},
      head,
      this.stage,
      element("footer", "foot", {}, this.legend.root, warning),
    );
    listenToPointer(this.canvas, viewer, position);
  }

  /** @param {PanelView} view */
  describe({ headline, isStale }) {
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
    const inputs = [viewer.edition, this.position === 2 && viewer.state.tau].join();
    if (inputs === this.#drawn) return;
    this.#drawn = inputs;
    const context = contextOf(canvas);
    context.drawImage(backdropOf(viewer, camera), 0, 0);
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
