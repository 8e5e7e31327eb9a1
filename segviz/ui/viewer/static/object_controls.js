/** The IoU slider, and choosing one object: by a click, or by stepping through those of a kind. */

/** @import {Viewer} from "./viewer.js" */
import { createButton, createElement, setText, setValue } from "./dom.js";
import { insist } from "./insist.js";
import { findStop, listObjects, locateObject } from "./objects.js";

export class ObjectControls {
  slider = createElement("input", "tau-slider", {
    type: "range",
    min: "0",
    ariaLabel: "IoU slider",
  });
  value = createElement("span", "iou");
  title = createElement("span");
  /** What was last asked for, which Python may have yet to show. @type {?string} */
  #wanted = null;
  /** The kind that is being stepped through, and the object within it. @type {?{name: string, object: number}} */
  #walk = null;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.root = createElement("div", "tau", {}, "IoU", this.slider, this.value);
    this.slider.title = "Try another threshold for a match. The table does not change.";
    this.slider.oninput = () => {
      const { stops, ownStop } = this.objects ?? {};
      const stop = this.slider.valueAsNumber;
      viewer.change({ iou: stop === ownStop ? null : (stops?.[stop].iou ?? null) });
    };
    this.steps = [-1, 1].map((way) =>
      createButton(
        way < 0 ? "‹ Previous" : "Next ›",
        way < 0 ? "Go to the previous object (,)" : "Go to the next object (.)",
        () => this.step(way),
      ),
    );
    const leave = createButton("All objects", "Score the whole picture again (Esc)", () =>
      this.choose(null),
    );
    this.bar = createElement("div", "object-bar", {}, leave, ...this.steps, this.title);
  }

  /** The controls belong to the first panel of objects. */
  get position() {
    return this.viewer.scene.panels.findIndex(({ evidence }) => evidence === "objects");
  }

  get objects() {
    return this.viewer.store.getObjects(this.position);
  }

  get canChoose() {
    return this.viewer.scene.canChooseObject && this.viewer.state.mode === "metrics";
  }

  /** Go to the next object of one row of the legend. @param {string} name */
  walk(name) {
    if (this.#walk?.name !== name) this.#walk = { name, object: -1 };
    this.step(1);
  }

  /** @param {number} way */
  step(way) {
    const walk = this.#walk;
    const list = walk && this.objects ? listObjects(this.viewer, this.objects, walk.name) : [];
    if (!walk || !list.length) return;
    const place = list.indexOf(walk.object);
    walk.object = list.at(place < 0 ? 0 : (place + way) % list.length) ?? -1;
    this.choose(walk.object);
  }

  /** @param {?number} object */
  choose(object) {
    const { viewer, objects } = this;
    if (!objects || (object === null && !viewer.scene.chosenObject && !this.#wanted)) return;
    if (this.#walk?.object !== object) this.#walk = null;
    let key = "";
    if (object !== null) {
      key = `${object < objects.referenceCount ? "reference" : "prediction"}-${objects.numbers[object]}`;
      const extent = locateObject(objects, object);
      const peak = extent.origin.map((start, axis) => start + Math.floor(extent.shape[axis] / 2));
      if (!this.canChoose) return viewer.flyTo({ target: { ...extent, peak } });
    }
    this.#wanted = key;
    viewer.reveal();
    // One object may be a tube among blobs, or the other way round, and the view must not jump.
    viewer.change({ wants3d: viewer.isIn3d });
    insist(
      () => viewer.report("object", { key }),
      () =>
        (viewer.scene.chosenObject?.key ?? "") === key ||
        this.#wanted !== key ||
        !viewer.root.isConnected,
    );
  }

  update() {
    const { viewer, objects, position } = this;
    const { scene, state, panels } = viewer;
    const isShown = state.mode === "metrics";
    this.root.hidden = !isShown || !objects || objects.stops.length < 2;
    if (objects && !this.root.hidden) {
      if (!panels[position].heading.contains(this.root)) panels[position].heading.append(this.root);
      const stop = findStop(viewer, objects);
      this.slider.max = String(objects.stops.length - 1);
      setValue(this.slider, String(stop));
      setText(this.value, (this.slider.ariaValueText = String(objects.stops[stop].iou)));
    }
    const { chosenObject } = scene;
    const walk = this.#walk;
    this.bar.hidden = !chosenObject;
    const list = walk && objects ? listObjects(viewer, objects, walk.name) : [];
    const place = list.indexOf(chosenObject?.index ?? -1);
    for (const button of this.steps) button.hidden = list.length < 2;
    const kind = walk && scene.categories[walk.name];
    const label = kind && (scene.panels[position]?.labels[kind.code] ?? kind.label);
    const count = place < 0 ? "" : `${label}, ${place + 1} of ${list.length}. `;
    setText(this.title, chosenObject ? `${count}${chosenObject.title}.` : "");
  }
}
