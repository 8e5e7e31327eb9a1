/** Building elements. Text only ever goes in as text. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} name the class, without its prefix
 * @param {object} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, name = "", properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  if (name) node.className = `sv-${name}`;
  node.append(...children);
  return node;
}

/** @param {string} text @param {string} title @param {() => void} onclick */
export function createButton(text, title, onclick) {
  return createElement("button", "button", { type: "button", title, onclick }, text);
}

/** @param {string} name @param {string} title @param {Node} body */
export function createSection(name, title, body) {
  const heading = createElement("div", "subhead", { role: "heading", ariaLevel: "3" }, title);
  return createElement("section", name, {}, heading, body);
}

/** @param {HTMLElement[]} buttons */
export function createGroup(...buttons) {
  return createElement("div", "group", { role: "group" }, ...buttons);
}

/** @param {string} text @param {HTMLElement} control */
export function labelControl(text, control) {
  return createElement("label", "field", {}, text, control);
}

/** Unchanged text is left alone, so that a selection survives. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {HTMLElement} node @param {boolean} isOn */
export function setPressed(node, isOn) {
  if (node.ariaPressed !== String(isOn)) node.ariaPressed = String(isOn);
}

/** Show a value, unless the user is typing another. @param {HTMLInputElement} input @param {string} value */
export function setValue(input, value) {
  const isTyping = input.type !== "range" && input.matches(":focus");
  if (!isTyping && input.value !== value) input.value = value;
}

/** Match a canvas to its size on screen. @param {HTMLCanvasElement} canvas @param {{clientWidth: number, clientHeight: number}} [size] @returns {number} device pixels per CSS pixel */
export function fitCanvas(canvas, size = canvas) {
  const ratio = Math.min(window.devicePixelRatio, 2);
  const width = Math.max(1, Math.round(size.clientWidth * ratio));
  const height = Math.max(1, Math.round(size.clientHeight * ratio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return ratio;
}

/** @param {HTMLCanvasElement} canvas */
export function getContext(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** A button that shows the key which does the same. @param {string} text @param {string} key @param {() => void} onclick */
export function createKeyButton(text, key, onclick) {
  const hint = createElement("kbd", "", { ariaHidden: "true" }, key.toUpperCase());
  const properties = { type: "button", ariaKeyShortcuts: key.toUpperCase(), onclick };
  return createElement("button", "key-button", properties, text, hint);
}

/** Say beside a field why its value was not taken. @param {HTMLInputElement} field @param {string} reason */
export function refuse(field, reason) {
  const bubble = createElement("div", "refusal", { popover: "auto", role: "alert" }, reason);
  const { bottom, right } = field.getBoundingClientRect();
  bubble.style.inset = `${bottom + 4}px ${document.documentElement.clientWidth - right}px auto auto`;
  field.after(bubble);
  bubble.showPopover();
  setTimeout(() => bubble.remove(), 6000);
}

// A closed list keeps the focus, and would take a verdict's letter for the name of an option.
export const TYPING = "input:not([type=range], [type=checkbox], [type=radio]), textarea";
