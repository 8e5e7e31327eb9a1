/** The findings and the error regions under the panels. A click flies the viewer there. */

/** @import {Viewer} from "./viewer.js" */
/** @import {Explanation, RepairEffect, Target} from "./types.js" */
import { listBranchSections } from "./branches.js";
import { createButton, createElement, createSection } from "./dom.js";
import { host } from "./host.js";
import { formatCount } from "./numbers.js";
import { fetchPayload } from "./wire.js";

const WAITING = "…";

export class ExplanationView {
  root = createElement("div", "explanation");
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
      this.root.append(createElement("p", "quiet", {}, "Looking for what went wrong…"));
    this.#load(url, signal).catch(
      () => signal.aborted || this.root.replaceChildren("The explanation did not arrive."),
    );
  }

  close() {
    this.#leaving.abort();
  }

  /** @param {string} url @param {AbortSignal} signal */
  async #load(url, signal) {
    /** @type {Explanation} */
    const explanation = await fetchPayload(url, signal);
    const costs = explanation.findings.map(() =>
      createElement("div", "quiet", {}, `Repaired: ${WAITING}`),
    );
    const cells = explanation.regions.map(() =>
      explanation.columns.map(() => createElement("td", "", {}, WAITING)),
    );
    this.root.replaceChildren(
      this.#listFindings(explanation, costs),
      this.#tabulateRegions(explanation, cells),
      ...(explanation.branches ? listBranchSections(this.viewer, explanation.branches) : []),
    );
    this.root.ariaBusy = "false";
    // Each cost is a whole scoring, so it waits until someone can see it.
    for (const [index, node] of [...costs, ...cells.map((row) => row[0])].entries()) {
      await waitUntilInSight(node, signal);
      /** @type {RepairEffect} */
      const effect = await fetchPayload(url, signal, index + 1);
      if (index < costs.length) node.textContent = `Repaired: ${effect.text}`;
      else
        cells[index - costs.length].forEach(
          (cell, column) => (cell.textContent = effect.cells[column]),
        );
    }
  }

  /** @param {Explanation} explanation @param {HTMLElement[]} costs */
  #listFindings({ findings, regions, ends }, costs) {
    const items = findings.map(({ kind, text, rule, target, lesson, walk }, index) => {
      const name = this.#createLink(kind, target);
      if (walk) name.onclick = () => this.viewer.objectControls.walk(walk);
      name.title = `Rule: ${rule}`;
      return createElement(
        "li",
        "",
        {},
        name,
        `: ${text} `,
        lesson ? linkLesson(lesson) : "",
        costs[index],
      );
    });
    const calm = regions.length
      ? "No single fault stands out: the errors are too shallow or too small to count as one."
      : "Nothing.";
    const body = items.length
      ? createElement("ul", "", {}, ...items)
      : createElement("p", "", {}, calm);
    const parts = ends.flatMap(({ name, text, target }) => [
      this.#createLink(name, target),
      `: ${text}. `,
    ]);
    const line = createElement("p", "ends", { hidden: !ends.length }, ...parts);
    return createSection("findings", "What went wrong", createElement("div", "", {}, body, line));
  }

  /** @param {Explanation} explanation @param {HTMLElement[][]} cells */
  #tabulateRegions({ regions, columns, regionCount, hausdorff }, cells) {
    const { viewer } = this;
    const rows = regions.map(({ kind, place, category, target }, index) => {
      const swatch = createElement("span", "swatch");
      swatch.style.background = viewer.scene.categories[category].colour;
      const name = createElement("th", "", { scope: "row" }, swatch, this.#createLink(kind, null));
      return createElement(
        "tr",
        "region",
        { onclick: () => viewer.flyTo({ target }) },
        name,
        createElement("td", "place", {}, place),
        ...cells[index],
      );
    });
    const some =
      regionCount > regions.length
        ? `${regions.length} of ${formatCount(regionCount)} regions`
        : "Region";
    const headings = [some, "", ...columns].map((text) => createElement("th", "", {}, text));
    const title = createElement(
      "div",
      "subhead",
      {},
      createElement(
        "span",
        "",
        { role: "heading", ariaLevel: "3" },
        "What repairing each region alone would do",
      ),
    );
    if (hausdorff) {
      const show = () => viewer.flyTo({ target: hausdorff.target, ruler: hausdorff });
      title.append(
        createButton(
          `Hausdorff distance: ${hausdorff.text}`,
          "Draw the two points between which this distance is measured",
          show,
        ),
      );
    }
    const table = createElement(
      "table",
      "",
      {},
      createElement("tr", "quiet", {}, ...headings),
      ...rows,
    );
    return createElement("section", "regions", { hidden: !rows.length }, title, table);
  }

  /** @param {string} text @param {?Target} target */
  #createLink(text, target) {
    return createElement(
      "button",
      "link",
      { type: "button", onclick: () => target && this.viewer.flyTo({ target }) },
      text,
    );
  }
}

/** In a new tab, so that the case stays open. @param {string} lesson */
function linkLesson(lesson) {
  const href = host.locateLesson(lesson);
  return href
    ? createElement("a", "", { href, target: "_blank", rel: "noreferrer" }, "Lesson")
    : "";
}

/** @param {HTMLElement} node @param {AbortSignal} signal */
function waitUntilInSight(node, signal) {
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
