/** Thumbnails of a cohort's rows. A click tells Python which. */

import { createElement } from "./dom.js";
import { decodeJson } from "./wire.js";

/**
 * A card without a `url` is one whose files have changed since it was scored. `object` is the key
 * of the one object that it shows, if any. One that `isWide` has two pictures side by side.
 * @typedef {{place: [string, string, number], url: string, title: string, score: string,
 *   label: string, findings: string, verdict: string, isOutdated: boolean, object: string,
 *   isWide: boolean}} Card
 */

/** A browser opens six connections to a server. The others stay free for downloads and cases. */
const MOST_LOADING = 2;

/** The pictures by their address. They stay while their cards do. @type {Map<string, HTMLImageElement>} */
let pictures = new Map();
let loading = 0;

/**
 * @param {{data: Uint8Array, parentElement: HTMLElement,
 *   setTriggerValue: (name: string, value: unknown) => void}} component
 */
export function mount({ data, parentElement, setTriggerValue }) {
  /** @type {Card[]} */
  const cards = decodeJson(data);
  /** @type {HTMLElement} */
  const root =
    parentElement.querySelector(".sv-gallery") ??
    parentElement.appendChild(createElement("div", "gallery"));
  root.onclick = (event) => {
    const card = /** @type {HTMLElement} */ (event.target).closest("button");
    if (card) setTriggerValue("opened", JSON.parse(card.value));
  };
  const content = JSON.stringify(cards);
  if (root.dataset.content === content) return;
  root.dataset.content = content;
  const urls = cards.map(({ url }) => url).filter(Boolean);
  pictures = new Map(
    urls.map((url) => [url, pictures.get(url) ?? createElement("img", "", { alt: "" })]),
  );
  root.classList.toggle("sv-wide", Boolean(cards[0]?.isWide));
  root.replaceChildren(...cards.map(createCard));
  loadPictures();
}

/** @param {Card} card */
function createCard({ place, object, url, title, score, label, findings, verdict, isOutdated }) {
  const picture = pictures.get(url) ?? "The files have changed since this score was taken.";
  return createElement(
    "button",
    url ? "card" : "card sv-changed",
    { type: "button", value: JSON.stringify([...place, object]), name: place[1] },
    createElement("span", "thumbnail", {}, picture),
    createElement("span", "badge", {}, isOutdated ? `outdated: ${verdict || "note"}` : verdict),
    createElement(
      "span",
      "card-line",
      {},
      createElement("b", "", {}, label),
      createElement("b", "", {}, score),
    ),
    createElement("span", "card-text", { title }, title),
    createElement("span", "card-text", { title: findings }, findings),
  );
}

function loadPictures() {
  for (const [url, picture] of pictures) {
    if (loading >= MOST_LOADING) return;
    if (picture.src || !picture.isConnected) continue;
    loading++;
    for (const state of ["load", "error"])
      picture.addEventListener(state, () => {
        picture.dataset.state = state;
        loading--;
        loadPictures();
      });
    picture.src = new URL(`../../${url}/0`, import.meta.url).href;
  }
}
