/** Thumbnails of a cohort's rows. A click tells Python which. */

import { createElement } from "./dom.js";

/**
 * @typedef {{row: number, name: string, url: string, title: string, score: string, label: string,
 *   findings: string, verdict: string}} Card
 * @param {{data: Card[], parentElement: HTMLElement,
 *   setTriggerValue: (name: string, value: number) => void}} component
 */
export function mount({ data: cards, parentElement, setTriggerValue }) {
  /** @type {HTMLElement} */
  const root =
    parentElement.querySelector(".sv-gallery") ??
    parentElement.appendChild(createElement("div", "gallery"));
  root.onclick = (event) => {
    const card = /** @type {HTMLElement} */ (event.target).closest("button");
    if (card) setTriggerValue("opened", Number(card.value));
  };
  const content = JSON.stringify(cards);
  if (root.dataset.content === content) return;
  root.dataset.content = content;
  root.replaceChildren(
    ...cards.map(({ row, name, url, title, score, label, findings, verdict }) =>
      createElement(
        "button",
        "card",
        { type: "button", value: String(row), name },
        createElement("img", "", { src: new URL(`../../${url}/0`, import.meta.url).href, alt: "" }),
        createElement("span", "badge", {}, verdict),
        createElement(
          "span",
          "card-line",
          {},
          createElement("b", "", {}, label),
          createElement("b", "", {}, score),
        ),
        createElement("span", "card-text", { title }, title),
        createElement("span", "card-text", { title: findings }, findings),
      ),
    ),
  );
}
