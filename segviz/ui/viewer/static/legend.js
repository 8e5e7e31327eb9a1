/** A panel's legend: counts for this slice and the whole mask. A click on a row switches its layer. */

/** @import {Viewer} from "./viewer.js" */
/** @import {PanelView} from "./views.js" */
/** @import {Totals} from "./types.js" */
import { createElement, setPressed, setText } from "./dom.js";
import { EXTRAS } from "./views.js";

export class Legend {
  root = createElement("div", "legend");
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
    const layout = [
      view.countedIn,
      viewer.space.isVolume,
      ...Object.values(view.labels ?? {}),
      ...view.counted,
      ...view.switches,
    ].join();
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
  #build({ counted, switches, countedIn, labels = {} }) {
    const headings = this.viewer.space.isVolume ? ["this slice", `all, ${countedIn}`] : [countedIn];
    this.#rows.clear();
    const rows = counted.map((name) => {
      const cells = headings.map(() => createElement("td"));
      return createElement(
        "tr",
        "",
        {},
        createElement("th", "", { scope: "row" }, this.#createToggle(name, labels, cells)),
        ...cells,
      );
    });
    const head = createElement(
      "tr",
      "quiet",
      {},
      createElement("td"),
      ...headings.map((text) => createElement("th", "", {}, text)),
    );
    this.root.replaceChildren(
      createElement("table", "", { hidden: !rows.length }, head, ...rows),
      createElement(
        "div",
        "switches",
        {},
        ...switches.map((name) => this.#createToggle(name, labels, [])),
      ),
    );
  }

  /** @param {string} name @param {Record<number, string>} labels @param {HTMLElement[]} cells */
  #createToggle(name, labels, cells) {
    const category = this.viewer.scene.categories[name];
    const swatch = createElement("span", category ? "swatch" : "tick");
    if (category) swatch.style.background = category.colour;
    const title = EXTRAS[name]?.title ?? "Show or hide this layer";
    const onclick = () => this.viewer.toggleLayer(name);
    const toggle = createElement(
      "button",
      "layer",
      { type: "button", title, onclick },
      swatch,
      category ? (labels[category.code] ?? category.label) : EXTRAS[name].label,
    );
    this.#rows.set(name, { toggle, cells });
    return toggle;
  }
}
