/** The findings and the error regions under the panels. A click flies the viewer there. */

/** @import {Viewer} from "./viewer.js" */
/** @import {Faults, Target} from "./types.js" */
import { button, element } from "./dom.js";
import { count } from "./numbers.js";
import { fetchPart } from "./wire.js";

const WAITING = "…";

export class FaultList {
  root = element("div", "faults");
  /** @type {?string} */
  #url = null;
  #leaving = new AbortController();

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  /** @param {?string} url */
  follow(url) {
    if (url === this.#url) return;
    this.#url = url;
    this.close();
    this.root.hidden = !url;
    if (!url) return;
    const { signal } = (this.#leaving = new AbortController());
    this.root.ariaBusy = "true";
    if (!this.root.childElementCount)
      this.root.append(element("p", "quiet", {}, "Looking for what went wrong…"));
    this.#load(url, signal).catch(
      () => signal.aborted || this.root.replaceChildren("The explanation did not arrive."),
    );
  }

  close() {
    this.#leaving.abort();
  }

  /** @param {string} url @param {AbortSignal} signal */
  async #load(url, signal) {
    /** @type {Faults} */
    const faults = await fetchPart(url, signal);
    const costs = faults.findings.map(() => element("div", "quiet", {}, `Repaired: ${WAITING}`));
    const cells = faults.regions.map(() =>
      faults.columns.map(() => element("td", "", {}, WAITING)),
    );
    this.root.replaceChildren(this.#findings(faults, costs), this.#regions(faults, cells));
    this.root.ariaBusy = "false";
    // Each cost is a whole scoring, so it waits until someone can see it.
    for (const [index, node] of [...costs, ...cells.map((row) => row[0])].entries()) {
      await inSight(node, signal);
      const effect = await fetchPart(url, signal, index + 1);
      if (index < costs.length) node.textContent = `Repaired: ${effect.text}`;
      else
        cells[index - costs.length].forEach(
          (cell, column) => (cell.textContent = effect.cells[column]),
        );
    }
  }

  /** @param {Faults} faults @param {HTMLElement[]} costs */
  #findings({ findings, regions }, costs) {
    const items = findings.map(({ kind, text, rule, target, lesson }, index) => {
      const name = this.#link(kind, target);
      name.title = `Rule: ${rule}`;
      return element(
        "li",
        "",
        {},
        name,
        `: ${text} `,
        lesson ? lessonLink(lesson) : "",
        costs[index],
      );
    });
    const calm = regions.length
      ? "No single fault stands out: the errors are too shallow or too small to count as one."
      : "Nothing.";
    const body = items.length ? element("ul", "", {}, ...items) : element("p", "", {}, calm);
    return element(
      "section",
      "findings",
      {},
      element("div", "subhead", { role: "heading", ariaLevel: "3" }, "What went wrong"),
      body,
    );
  }

  /** @param {Faults} faults @param {HTMLElement[][]} cells */
  #regions({ regions, columns, regionCount, hausdorff }, cells) {
    const { viewer } = this;
    const rows = regions.map(({ kind, place, category, target }, index) => {
      const swatch = element("span", "swatch");
      swatch.style.background = viewer.scene.categories[category].colour;
      const name = element("th", "", { scope: "row" }, swatch, this.#link(kind, null));
      return element(
        "tr",
        "region",
        { onclick: () => viewer.flyTo(target) },
        name,
        element("td", "place", {}, place),
        ...cells[index],
      );
    });
    const some =
      regionCount > regions.length
        ? `${regions.length} of ${count(regionCount)} regions`
        : "Region";
    const headings = [some, "", ...columns].map((text) => element("th", "", {}, text));
    const title = element(
      "div",
      "subhead",
      {},
      element(
        "span",
        "",
        { role: "heading", ariaLevel: "3" },
        "What repairing each region alone would do",
      ),
    );
    if (hausdorff) {
      const show = () => viewer.flyTo(hausdorff.target, hausdorff);
      title.append(
        button(`Hausdorff distance: ${hausdorff.text}`, "Draw the two points behind it", show),
      );
    }
    const table = element("table", "", {}, element("tr", "quiet", {}, ...headings), ...rows);
    return element("section", "regions", { hidden: !rows.length }, title, table);
  }

  /** @param {string} text @param {?Target} target */
  #link(text, target) {
    return element(
      "button",
      "link",
      { type: "button", onclick: () => target && this.viewer.flyTo(target) },
      text,
    );
  }
}

/** In a new tab, so that the case stays open. @param {string} lesson */
function lessonLink(lesson) {
  const { href } = new URL(`../../learn?lesson=${lesson}`, import.meta.url);
  return element("a", "", { href, target: "_blank", rel: "noreferrer" }, "Lesson");
}

/** @param {HTMLElement} node @param {AbortSignal} signal */
function inSight(node, signal) {
  return new Promise((resolve) => {
    const done = () => resolve(observer.disconnect());
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && done(),
      {
        rootMargin: "200px",
      },
    );
    observer.observe(node.closest("section") ?? node);
    signal.addEventListener("abort", done);
  });
}
