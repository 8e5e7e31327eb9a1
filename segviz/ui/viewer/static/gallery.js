/** Thumbnails of a cohort's rows. A click tells Python which. */

import { element } from "./dom.js";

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
    parentElement.appendChild(element("div", "gallery"));
  root.onclick = (event) => {
    const card = /** @type {HTMLElement} */ (event.target).closest("button");
    if (card) setTriggerValue("opened", Number(card.value));
  };
  const content = JSON.stringify(cards);
  if (root.dataset.content === content) return;
  root.dataset.content = content;
  root.replaceChildren(
    ...cards.map(({ row, name, url, title, score, label, findings, verdict }) =>
      element(
        "button",
        "card",
        { type: "button", value: String(row), name },
        element("img", "", { src: new URL(`../../${url}/0`, import.meta.url).href, alt: "" }),
        element("span", "badge", {}, verdict),
        element("span", "card-line", {}, element("b", "", {}, label), element("b", "", {}, score)),
        element("span", "card-text", { title }, title),
        element("span", "card-text", { title: findings }, findings),
      ),
    ),
  );
}
