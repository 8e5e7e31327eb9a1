/** A tree's branches under the panels: how many of each calibre are found, and which are missed. */

/** @import {Viewer} from "./viewer.js" */
/** @import {Branches} from "./types.js" */
import { createElement, createSection } from "./dom.js";
import { formatCount } from "./numbers.js";

/** @param {Viewer} viewer @param {Branches} branches */
export function listBranchSections(viewer, { title, calibres, missed, missedCount }) {
  const { AGREED, MISSED } = viewer.scene.categories;
  const bars = calibres.map(({ label, share, text }) => {
    const bar = createElement("div", "bar");
    bar.style.background = `linear-gradient(to right, ${AGREED.colour} ${100 * share}%, ${MISSED.colour} 0)`;
    return createRow("", label, bar, text);
  });
  const rows = missed.map(({ cells: [length, ...more], target, trace }) => {
    const link = createElement("button", "link", { type: "button" }, length);
    return Object.assign(createRow("region", link, ...more), {
      onclick: () => viewer.flyTo({ target, trace }),
    });
  });
  const some = missedCount > missed.length ? `${missed.length} longest of ` : "";
  const list = createElement(
    "div",
    "scroller",
    {},
    createTable(["Length", "Calibre", "Covered by the prediction"], rows),
  );
  return [
    createSection("calibres", title, createTable(["Calibre (mean width)", "", "Found"], bars)),
    ...(missedCount
      ? [
          createSection(
            "regions",
            `Missed branches (${some}${formatCount(missedCount)}), longest first`,
            list,
          ),
        ]
      : []),
  ];
}

/** @param {string} name @param {Node | string} first @param {(Node | string)[]} cells */
function createRow(name, first, ...cells) {
  const heading = createElement("th", "", { scope: "row" }, first);
  return createElement(
    "tr",
    name,
    {},
    heading,
    ...cells.map((cell) => createElement("td", "", {}, cell)),
  );
}

/** @param {string[]} headings @param {HTMLElement[]} rows */
function createTable(headings, rows) {
  const head = createElement(
    "tr",
    "quiet",
    {},
    ...headings.map((text) => createElement("th", "", {}, text)),
  );
  return createElement("table", "", {}, head, ...rows);
}
