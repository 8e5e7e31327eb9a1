/** A panel's legend: counts for this slice and the whole mask. A click on a row switches its layer. */

/** @import {Viewer} from "./viewer.js" */
/** @import {PanelView} from "./views.js" */
/** @import {Totals} from "./types.js" */
import { element, setPressed, setText } from "./dom.js";
import { EXTRAS } from "./views.js";

export class Legend {
  root = element("div", "legend");
  #layout = "";
  /** @type {Map<string, {toggle: HTMLElement, cells: HTMLElement[]}>} */
  #rows = new Map();

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  /** @param {PanelView} view @param {Totals} here */
  update(view, here) {
    const { viewer } = this;
    const layout = [view.unit, viewer.space.isVolume, ...view.counted, ...view.switches].join();
    if (layout !== this.#layout) this.#build(view);
    this.#layout = layout;
    for (const [name, { toggle, cells }] of this.#rows) {
      setPressed(toggle, !viewer.state.hidden.has(name));
      const values = [view.totals, here].map((totals) => totals[viewer.codes[name]]);
      const texts = values.map((value) => (value === undefined ? "–" : view.format(value)));
      cells.forEach((cell, column) => setText(cell, texts[cells.length - 1 - column]));
    }
  }

  /** @param {PanelView} view */
  #build({ counted, switches, unit }) {
    const headings = this.viewer.space.isVolume ? ["this slice", `all, ${unit}`] : [unit];
    this.#rows.clear();
    const rows = counted.map((name) => {
      const cells = headings.map(() => element("td"));
      return element(
        "tr",
        "",
        {},
        element("th", "", { scope: "row" }, this.#toggle(name, cells)),
        ...cells,
      );
    });
    const head = element(
      "tr",
      "quiet",
      {},
      element("td"),
      ...headings.map((text) => element("th", "", {}, text)),
    );
    this.root.replaceChildren(
      element("table", "", { hidden: !rows.length }, head, ...rows),
      element("div", "switches", {}, ...switches.map((name) => this.#toggle(name, []))),
    );
  }

  /** @param {string} name @param {HTMLElement[]} cells */
  #toggle(name, cells) {
    const category = this.viewer.scene.categories[name];
    const swatch = element("span", category ? "swatch" : "tick");
    if (category) swatch.style.background = category.colour;
    const title = EXTRAS[name]?.title ?? "Show or hide this layer";
    const onclick = () => this.viewer.toggleLayer(name);
    const toggle = element(
      "button",
      "layer",
      { type: "button", title, onclick },
      swatch,
      (category ?? EXTRAS[name]).label,
    );
    this.#rows.set(name, { toggle, cells });
    return toggle;
  }
}
