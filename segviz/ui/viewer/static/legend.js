/** A panel's legend: counts for this slice and the whole mask. A click on a row switches its layer. */

/** @import {Viewer} from "./viewer.js" */
/** @import {PanelView} from "./views.js" */
/** @import {Totals} from "./types.js" */
import { createElement, setPressed, setText } from "./dom.js";

/** Switches that are no category. @type {Record<string, {label: string, title: string}>} */
const EXTRAS = {
  MASKS: { label: "Masks, faint", title: "Show the two masks behind their skeletons" },
  ELSEWHERE: {
    label: "Other slices, faint",
    title: "Show the skeletons of all other slices, projected onto this slice",
  },
  PARTNERS: { label: "Partners", title: "Outline the predicted objects that have a match" },
  INSET: { label: "Inset", title: "Magnify the worst spot where the band is too thin to see" },
  CAPS: {
    label: "Dots",
    title: "Show the surface that faces the next slice, as dots. Dots beyond tau always show.",
  },
  OTHERS: { label: "Other labels", title: "Show the other labels. Double-click one to select it." },
  HEAT: { label: "Map", title: "Show the prediction before the threshold makes it a mask" },
};
const BAND_CHOICES = [
  [
    "REFERENCE_BAND",
    "Reference",
    "Show the band within tau of the reference, with the prediction's boundary on top (B)",
  ],
  [
    "PREDICTION_BAND",
    "Prediction",
    "Show the band within tau of the prediction, with the reference's boundary on top (B)",
  ],
  ["", "None", "Show both boundaries, without a band (B)"],
];

export class Legend {
  root = createElement("div", "legend");
  #layout = "";
  /** @type {Map<string, {toggle: HTMLElement, cells: HTMLElement[]}>} */
  #rows = new Map();
  /** @type {HTMLElement[]} */
  #bands = [];

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  /** @param {PanelView} view @param {Totals} here */
  update(view, here) {
    const { viewer } = this;
    const layout = [
      view.countedIn,
      this.#hasSlices(view),
      Boolean(view.walk),
      view.shownBand === undefined,
      ...Object.values(view.labels ?? {}),
      ...view.counted,
      ...view.switches,
    ].join();
    if (layout !== this.#layout) this.#build(view);
    this.#layout = layout;
    for (const [name, { toggle, cells }] of this.#rows) {
      setPressed(toggle, viewer.isShown(name));
      toggle.classList.toggle("sv-muted", Boolean(view.muted?.includes(name)));
      const code = view.categories?.[name]?.code ?? viewer.codes[name];
      const values = [view.totals, here].map((totals) => totals[code]);
      const texts = values.map((value) => (value === undefined ? "–" : view.format(value)));
      cells.forEach((cell, column) => setText(cell, texts[cells.length - 1 - column]));
      for (const cell of cells) if (cell instanceof HTMLButtonElement) cell.disabled = !values[0];
    }
    this.#bands.forEach((button, place) =>
      setPressed(button, BAND_CHOICES[place][0] === view.shownBand),
    );
  }

  /** Only voxels and surface elements belong to one slice. @param {PanelView} view */
  #hasSlices({ countsWhole }) {
    return this.viewer.space.isVolume && !this.viewer.isIn3d && !countsWhole;
  }

  /** @param {PanelView} view */
  #build(view) {
    const { counted, switches, countedIn, shownBand, walk } = view;
    this.#bands =
      shownBand === undefined ? [] : BAND_CHOICES.map((choice) => this.#createBandChoice(choice));
    const headings = this.#hasSlices(view) ? ["this slice", `all, ${countedIn}`] : [countedIn];
    this.#rows.clear();
    const rows = counted.map((name) => {
      const link = { type: "button", title: "Visit each in turn", onclick: () => walk?.(name) };
      const cells = headings.map(() =>
        walk ? createElement("button", "link sv-walk", link) : createElement("span"),
      );
      return createElement(
        "tr",
        "",
        {},
        createElement("th", "", { scope: "row" }, this.#createToggle(name, view, cells)),
        ...cells.map((cell) => createElement("td", "", {}, cell)),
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
        ...(this.#bands.length
          ? [createElement("span", "bands", {}, "Tau-band", ...this.#bands)]
          : []),
        ...switches.map((name) => this.#createToggle(name, view, [])),
      ),
    );
  }

  /** @param {string[]} choice */
  #createBandChoice([band, text, title]) {
    const category = this.viewer.scene.categories[band];
    const swatch = createElement("span", "swatch");
    swatch.style.background = category?.colour;
    const onclick = () => this.viewer.change({ band });
    const content = category ? [swatch, text] : [text];
    return createElement(
      "button",
      "layer sv-choice",
      { type: "button", title, onclick, ariaLabel: category?.label ?? "No tau-band" },
      ...content,
    );
  }

  /** @param {string} name @param {PanelView} view @param {HTMLElement[]} cells */
  #createToggle(name, { labels = {}, categories = {} }, cells) {
    const category = categories[name] ?? this.viewer.scene.categories[name];
    const swatch = createElement("span", category ? "swatch" : "tick");
    if (category) swatch.style.background = category.colour;
    const title = EXTRAS[name]?.title ?? "Show or hide this layer";
    // A boundary that the band on show leaves out comes with the other band.
    const other = name.startsWith("REFERENCE") ? "PREDICTION_BAND" : "REFERENCE_BAND";
    const onclick = () =>
      toggle.matches(".sv-muted")
        ? this.viewer.change({ band: other })
        : this.viewer.toggleLayer(name);
    /** @type {HTMLElement} */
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
