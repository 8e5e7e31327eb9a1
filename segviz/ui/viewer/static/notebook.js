/** The viewer in a notebook's cell. Its arrays come through the kernel's connection. */

/** @import {ViewerScene} from "./types.js" */
import { createElement } from "./dom.js";
import { host } from "./host.js";
import { Viewer } from "./viewer.js";

/**
 * @typedef {{get: (name: string) => any, send: (message: object) => void,
 *   on: (event: string, take: (...parts: any[]) => void) => void,
 *   off: (event: string, take: (...parts: any[]) => void) => void}} Model
 * @typedef {{scene: ViewerScene, labels: [number, string][], grid: string, notes: string[]}} Cell
 */

/** The answers that are due, by the id of their request. @type {Map<string, (body?: DataView<ArrayBuffer>) => void>} */
const awaited = new Map();
// Every tab that shows the notebook hears every answer.
const tab = Math.random().toString(36);
let requests = 0;

/** @param {Model} model @param {HTMLElement} element @returns {() => void} what removes it again */
export function mount(model, element) {
  Object.assign(host, {
    fetchBytes: (/** @type {string} */ url, /** @type {number} */ piece) =>
      request(model, url, piece),
    locateLesson: () => null,
    hasOwnKeys: true,
    remedyForLoss: "Run the cell again.",
  });
  const readCell = () => /** @type {Cell} */ (JSON.parse(model.get("_cell")));
  const viewer = new Viewer(readCell().scene);
  viewer.report = (event, value) => model.send({ event, value });
  const picker = createElement("select", "", {
    ariaLabel: "Label",
    onchange: () => viewer.report("label", Number(picker.value)),
  });
  const [grid, notes] = [createElement("span", "quiet"), createElement("ul", "notes")];
  const show = () => {
    const cell = readCell();
    picker.replaceChildren(...cell.labels.map(([label, name]) => new Option(name, `${label}`)));
    Object.assign(picker, { value: `${cell.scene.label}`, hidden: cell.labels.length < 2 });
    grid.textContent = cell.grid;
    notes.replaceChildren(...cell.notes.map((note) => createElement("li", "", {}, note)));
    viewer.show(cell.scene);
  };
  /** @param {{id: string}} answer @param {DataView<ArrayBuffer>[]} buffers */
  const takeAnswer = ({ id }, [body]) => awaited.get(id)?.(body);
  const bar = createElement("div", "cell-bar", {}, picker, grid);
  // Jupyter would take the viewer's keys for its own, typeset dollar signs, and open its menu.
  const root = createElement("div", "cell", {}, bar, notes, viewer.root);
  root.classList.add("tex2jax_ignore", "mathjax_ignore");
  root.addEventListener("focusin", ({ target }) => {
    /** @type {HTMLElement} */ (target).dataset.lmSuppressShortcuts = "true";
  });
  root.addEventListener("contextmenu", (event) => event.stopPropagation());
  element.append(root);
  // Jupyter hides cells in ways that report no new size, and a hidden canvas is drawn as a dot.
  const sight = new IntersectionObserver(() => viewer.change({}));
  sight.observe(viewer.grid);
  model.on("msg:custom", takeAnswer);
  model.on("change:_cell", show);
  show();
  return () => {
    model.off("msg:custom", takeAnswer);
    model.off("change:_cell", show);
    sight.disconnect();
    viewer.close();
  };
}

/** @param {Model} model @param {string} url @param {number} piece */
async function request(model, url, piece) {
  const id = `${tab} ${requests++}`;
  /** @type {DataView<ArrayBuffer> | undefined} */
  const body = await new Promise((resolve) => {
    awaited.set(id, resolve);
    model.send({ id, url, piece });
  });
  awaited.delete(id);
  if (!body) throw new Error("The kernel has no such payload");
  const inflated = new Blob([body]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated).arrayBuffer();
}
