/** All labels at once: both label maps, every label's errors, and a list that opens a label. */

/** @import {Viewer} from "./viewer.js" */
/** @import {PanelView} from "./views.js" */
import { createElement } from "./dom.js";
import { formatCount } from "./numbers.js";
import { paintCodes } from "./painters.js";
import { drawLabels } from "./plain.js";

const LONGEST_LIST = 200;

/** @param {Viewer} viewer @returns {PanelView[]} */
export function listAllLabelViews(viewer) {
  const { scene, store, codes } = viewer;
  const { overview } = store;
  const { countedIn } = scene.masks;
  const totals = overview?.totals ?? {};
  const headlines =
    overview?.headlines ??
    ["Reference", "Prediction", "Wrong"].map((title) => ({
      title,
      value: "",
      fraction: "Counting",
      detail: "",
      warning: "",
    }));
  const counted = ["AGREED", "MISSED", "SPURIOUS", "CONFUSED"];
  if (totals[codes.IGNORED]) counted.push("IGNORED");
  const common = { countedIn, totals, switches: [], format: formatCount };
  /** @type {PanelView[]} */
  const maps = [0, 1].map((side) => ({
    ...common,
    headline: headlines[side],
    counted: [],
    draw(context, overlay, camera) {
      drawLabels(context, overlay, viewer, camera, side, 0.7);
      return {};
    },
  }));
  return [
    ...maps,
    {
      ...common,
      headline: headlines[2],
      counted,
      labels: { [codes.AGREED]: "Right label" },
      draw(context, overlay, camera) {
        if (!overview) return {};
        const counts = paintCodes(overlay, viewer, camera, overview, counted, 2);
        overlay.drawOn(context, viewer.mix());
        return counts;
      },
    },
  ];
}

/** It is also the key to the colours of the two label maps. */
export class LabelList {
  root = createElement("section", "label-list");

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  update() {
    const { viewer } = this;
    const { overview } = viewer.store;
    const entries = viewer.scene.labels?.entries;
    this.root.hidden = viewer.state.mode !== "labels" || !overview;
    if (this.root.hidden || !overview || !entries) return;
    viewer.frame.keep("label list", [overview], () => {
      const buttons = overview.ranking.slice(0, LONGEST_LIST).map(({ place, dice }) => {
        const { label, name, colour } = entries[place];
        const swatch = createElement("span", "swatch");
        swatch.style.background = colour;
        const properties = { type: "button", onclick: () => viewer.openLabel(label) };
        return createElement(
          "button",
          "chip",
          properties,
          swatch,
          name,
          createElement("b", "", {}, dice),
        );
      });
      const some =
        overview.ranking.length > LONGEST_LIST ? `The ${LONGEST_LIST} worst labels` : "Labels";
      const heading = { role: "heading", ariaLevel: "3" };
      this.root.replaceChildren(
        createElement("div", "subhead", heading, `${some} by Dice, lowest first`),
        createElement("div", "chips", {}, ...buttons),
      );
    });
  }
}
