/** The controls above the panels. */

/** @import {Viewer} from "./viewer.js" */
import {
  createButton,
  createElement,
  createGroup,
  labelControl,
  setPressed,
  setValue,
} from "./dom.js";
import { SHORTCUTS } from "./keys.js";
import { formatShort, parseNumber } from "./numbers.js";
import { offersOutlines } from "./outlines.js";
import { MODES } from "./views.js";
import { savePicture } from "./snapshot.js";

export class Toolbar {
  /** Each brings one control up to date. @type {(() => void)[]} */
  #refreshers = [];

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    const { state, space } = viewer;
    const planes = space.planes.map(({ name }, plane) =>
      this.#createChoice(
        name[0].toUpperCase() + name.slice(1),
        "Change the plane (P)",
        () => viewer.choosePlane(plane),
        () => !viewer.isIn3d && state.plane === plane,
      ),
    );
    planes.push(
      this.#createChoice(
        "3D",
        "Show the whole structure (P)",
        () => viewer.choose3d(),
        () => viewer.isIn3d,
      ),
    );
    const opacity = createElement("input", "", { type: "range", min: "0", max: "1", step: "0.05" });
    opacity.oninput = () => viewer.change({ opacity: opacity.valueAsNumber, showsOverlays: true });
    this.#refreshers.push(() => setValue(opacity, String(state.showsOverlays ? state.opacity : 0)));
    const forSlices = [labelControl("Opacity", opacity), ...this.#createImageControls()];
    this.#refreshers.push(() => forSlices.forEach((control) => (control.hidden = viewer.isIn3d)));
    const contours = this.#createChoice(
      "Contours",
      "Draw the original polygons over the voxels (C)",
      () => viewer.change({ showsOutlines: !state.showsOutlines }),
      () => state.showsOutlines,
    );
    this.#refreshers.push(() => (contours.hidden = !offersOutlines(viewer)));
    const help = SHORTCUTS.map((cells) =>
      createElement("tr", "", {}, ...cells.map((text) => createElement("td", "", {}, text))),
    );
    const save = createButton("Save PNG", "Save the panels with their scores and legends", () =>
      savePicture(viewer),
    );
    save.classList.add("sv-save"); // so that patience.js holds it back until the scores are there
    this.root = createElement(
      "div",
      "toolbar",
      {},
      ...(viewer.brush?.controls ?? []),
      createGroup(
        ...viewer.modes.map((mode) =>
          this.#createChoice(
            MODES[mode].label,
            `${MODES[mode].title} (M)`,
            () => viewer.chooseMode(mode),
            () => state.mode === mode,
          ),
        ),
      ),
      viewer.thresholdControls.root,
      ...(space.isVolume ? [createGroup(...planes)] : []),
      createGroup(
        Object.assign(
          createButton("−", "Zoom out (−)", () => viewer.navigator.zoomBy(1 / 1.5)),
          { ariaLabel: "Zoom out" },
        ),
        createButton("Fit", "Fit the structure, then the whole picture (0)", () =>
          viewer.navigator.fit(),
        ),
        Object.assign(
          createButton("+", "Zoom in (+)", () => viewer.navigator.zoomBy(1.5)),
          { ariaLabel: "Zoom in" },
        ),
      ),
      contours,
      ...forSlices,
      createElement("span", "spacer"),
      save,
      createMenu("Keys", createElement("table", "keys", {}, ...help)),
    );
  }

  update() {
    for (const refresh of this.#refreshers) refresh();
  }

  /** @param {string} text @param {string} title @param {() => void} choose @param {() => boolean} isChosen */
  #createChoice(text, title, choose, isChosen) {
    const node = createButton(text, title, choose);
    this.#refreshers.push(() => setPressed(node, isChosen()));
    return node;
  }

  #createImageControls() {
    const { viewer } = this;
    const { image } = viewer.scene;
    if (!image || viewer.scene.lesson) return [];
    const presets = createElement(
      "select",
      "select",
      {},
      ...[...Object.keys(image.windows), "Custom"].map((name) => new Option(name)),
    );
    presets.ariaLabel = "Window";
    presets.options[presets.length - 1].hidden = true;
    presets.onchange = () => viewer.setWindow(image.windows[presets.value]);
    const fields = ["Level", "Width"].map((text, position) => {
      const field = createElement("input", "number", { type: "text", inputMode: "decimal" });
      field.oninput = () => {
        const window = viewer.state.window.with(position, parseNumber(field.value));
        if (window.every(Number.isFinite) && window[1] > 0) viewer.setWindow(window);
      };
      this.#refreshers.push(() => setValue(field, formatShort(viewer.state.window[position])));
      return labelControl(text, field);
    });
    this.#refreshers.push(() => {
      const matches = (/** @type {string} */ name) =>
        image.windows[name].join() === viewer.state.window.join();
      presets.value =
        [presets.value, ...Object.keys(image.windows)].find(
          (name) => name in image.windows && matches(name),
        ) ?? "Custom";
    });
    const switches = [
      this.#createSwitch("Show the image", "showsImage"),
      this.#createSwitch("Dim it under the overlays", "dimsImage"),
      this.#createSwitch("Interpolate the image", "smoothsImage"),
      ...(image.channels === 3
        ? [this.#createSwitch("Colour under the overlays", "inColour")]
        : []),
    ];
    return [labelControl("Window", presets), createMenu("Image", ...fields, ...switches)];
  }

  /** @param {string} text @param {"showsImage" | "smoothsImage" | "dimsImage" | "inColour"} name */
  #createSwitch(text, name) {
    const box = createElement("input", "", { type: "checkbox", checked: this.viewer.state[name] });
    box.onchange = () => this.viewer.change({ [name]: box.checked });
    return createElement("label", "field", {}, box, text);
  }
}

/** @param {string} text @param {HTMLElement[]} items */
function createMenu(text, ...items) {
  const list = createElement("div", "menu", { popover: "auto" }, ...items);
  const opener = createButton(`${text} ▾`, "", () => {
    const { bottom, right } = opener.getBoundingClientRect();
    list.style.inset = `${bottom + 4}px ${Math.max(8, document.documentElement.clientWidth - right)}px auto auto`;
  });
  opener.popoverTargetElement = list;
  return createElement("span", "", {}, opener, list);
}
