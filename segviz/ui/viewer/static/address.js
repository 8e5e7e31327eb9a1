/** The plane and slice in the address bar, so that a link reopens the same view. */

/** @import {Viewer} from "./viewer.js" */

let pending = 0;

/** @param {Viewer} viewer */
export function followAddress(viewer) {
  const query = new URLSearchParams(location.search);
  const plane = viewer.space.planes.findIndex(({ name }) => name === query.get("plane"));
  const slice = Number.parseInt(query.get("slice") ?? "");
  if (plane >= 0) viewer.change({ plane });
  if (Number.isFinite(slice)) viewer.showSlice(slice);
}

/** Once the view has rested: browsers limit how often the address may change. @param {Viewer} viewer */
export function updateAddress(viewer) {
  clearTimeout(pending);
  const { href } = location;
  pending = setTimeout(() => {
    if (!viewer.root.isConnected || href !== location.href) return;
    const url = new URL(href);
    url.searchParams.set("plane", viewer.plane.name);
    url.searchParams.set("slice", String(viewer.index));
    if (url.href !== href) history.replaceState(history.state, "", url);
  }, 250);
}
