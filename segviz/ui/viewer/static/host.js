/** What the viewer needs of the page around it. This is the app's; a notebook puts in its own. */

export const host = {
  /** @param {string} url @param {number} piece @param {AbortSignal} signal */
  async fetchBytes(url, piece, signal) {
    const response = await fetch(new URL(`../../${url}/${piece}`, import.meta.url), { signal });
    if (!response.ok) throw new Error(`The server answered ${response.status}`);
    return response.arrayBuffer();
  },
  /** @type {(lesson: string) => ?string} */
  locateLesson: (lesson) => new URL(`../../learn?lesson=${lesson}`, import.meta.url).href,
  /** Whether the page has keys of its own, so that the viewer's need the focus. */
  hasOwnKeys: false,
  remedyForLoss: "Reload the page.",
};
