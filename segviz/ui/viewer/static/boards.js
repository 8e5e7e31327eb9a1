/** The 4×4 grids of the first lesson. A click sends Python the whole grid, so none is lost. */
import { createElement, setText } from "./dom.js";

/**
 * @typedef {{title: string, code: string, control: string, colours: string[]}} Board
 * @param {{data: Board[], parentElement: HTMLElement,
 *   setTriggerValue: (name: string, value: unknown) => void}} component
 */
export function mount({ data: boards, parentElement, setTriggerValue }) {
  const root =
    parentElement.querySelector(".sv-boards") ??
    parentElement.appendChild(createElement("div", "boards", {}, ...boards.map(createBlank)));
  boards.forEach(({ code, control, colours }, place) => {
    const board = root.children[place];
    const cells = [...board.querySelectorAll("button")];
    setText(/** @type {Node} */ (board.lastChild), code);
    cells.forEach((cell, index) => {
      Object.assign(cell, { disabled: !control, ariaPressed: String(Boolean(colours[index])) });
      cell.style.background = colours[index];
      cell.onclick = () => {
        cell.ariaPressed = String(cell.ariaPressed !== "true");
        const digits = cells.map((each) => Number(each.ariaPressed === "true")).join("");
        setTriggerValue("cell", { control, digits });
      };
    });
  });
}

/** @param {Board} board */
function createBlank({ title, colours }) {
  const cells = colours.map((_, index) =>
    createElement("button", "", {
      type: "button",
      ariaLabel: `${title} (${index >> 2}, ${index & 3})`,
    }),
  );
  return createElement(
    "div",
    "board",
    {},
    createElement("b", "", {}, title),
    createElement("div", "cells", {}, ...cells),
    createElement("pre"),
  );
}
