/** The controls above the panels. */

/** @import {Viewer} from "./viewer.js" */
import { button, element, labelled, setPressed, setValue } from "./dom.js";
import { SHORTCUTS } from "./keys.js";
import { short } from "./numbers.js";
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
      this.#choice(name[0].toUpperCase() + name.slice(1), "Change the plane (P)", { plane }),
    );
    const opacity = element("input", "", { type: "range", min: "0", max: "1", step: "0.05" });
    opacity.oninput = () => viewer.change({ opacity: opacity.valueAsNumber, showsOverlays: true });
    this.#refreshers.push(() => setValue(opacity, String(state.showsOverlays ? state.opacity : 0)));
    const help = SHORTCUTS.map((cells) =>
      element("tr", "", {}, ...cells.map((text) => element("td", "", {}, text))),
    );
    this.root = element(
      "div",
      "toolbar",
      {},
      ...(viewer.brush?.controls ?? []),
      group(
        ...viewer.modes.map((mode) =>
          this.#choice(MODES[mode].label, `${MODES[mode].title} (M)`, { mode }),
        ),
      ),
      viewer.thresholdControls.root,
      ...(space.isVolume ? [group(...planes)] : []),
      group(
        Object.assign(
          button("−", "Zoom out (−)", () => viewer.zoomBy(1 / 1.5)),
          { ariaLabel: "Zoom out" },
        ),
        button("Fit", "Fit the structure, then the whole picture (0)", () => viewer.fit()),
        Object.assign(
          button("+", "Zoom in (+)", () => viewer.zoomBy(1.5)),
          { ariaLabel: "Zoom in" },
        ),
      ),
      labelled("Opacity", opacity),
      ...this.#imageControls(),
      element("span", "spacer"),
      button("Save PNG", "Save the panels with their scores and legends", () =>
        savePicture(viewer),
      ),
      menu("Keys", element("table", "keys", {}, ...help)),
    );
  }

  update() {
    for (const refresh of this.#refreshers) refresh();
  }

  /** @param {string} text @param {string} title @param {Partial<Viewer["state"]>} changes */
  #choice(text, title, changes) {
    const node = button(text, title, () => this.viewer.change(changes));
    const [[name, value]] = Object.entries(changes);
    this.#refreshers.push(() => setPressed(node, Reflect.get(this.viewer.state, name) === value));
    return node;
  }

  #imageControls() {
    const { viewer } = this;
    const { image } = viewer.scene;
    if (!image || viewer.scene.lesson) return [];
    const presets = element(
      "select",
      "select",
      {},
      ...[...Object.keys(image.windows), "Custom"].map((name) => new Option(name)),
    );
    presets.ariaLabel = "Window";
    presets.options[presets.length - 1].hidden = true;
    presets.onchange = () => viewer.setWindow(image.windows[presets.value]);
    const fields = ["Level", "Width"].map((text, position) => {
      const field = element("input", "number", { type: "number", step: "any" });
      field.oninput = () => {
        const window = viewer.state.window.with(position, field.valueAsNumber);
        if (window.every(Number.isFinite) && window[1] > 0) viewer.setWindow(window);
      };
      this.#refreshers.push(() => setValue(field, short(viewer.state.window[position])));
      return labelled(text, field);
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
      this.#switch("Show the image", "showsImage"),
      this.#switch("Dim it under the overlays", "dimsImage"),
      this.#switch("Interpolate the image", "smoothsImage"),
      ...(image.channels === 3 ? [this.#switch("Colour under the overlays", "inColour")] : []),
    ];
    return [labelled("Window", presets), menu("Image", ...fields, ...switches)];
  }

  /** @param {string} text @param {"showsImage" | "smoothsImage" | "dimsImage" | "inColour"} name */
  #switch(text, name) {
    const box = element("input", "", { type: "checkbox", checked: this.viewer.state[name] });
    box.onchange = () => this.viewer.change({ [name]: box.checked });
    return element("label", "field", {}, box, text);
  }
}

/** @param {HTMLElement[]} buttons */
function group(...buttons) {
  return element("div", "group", { role: "group" }, ...buttons);
}

/** @param {string} text @param {HTMLElement[]} items */
function menu(text, ...items) {
  const list = element("div", "menu", { popover: "auto" }, ...items);
  const opener = button(`${text} ▾`, "", () => {
    const { bottom, right } = opener.getBoundingClientRect();
    list.style.inset = `${bottom + 4}px ${Math.max(8, document.documentElement.clientWidth - right)}px auto auto`;
  });
  opener.popoverTargetElement = list;
  return element("span", "", {}, opener, list);
}
