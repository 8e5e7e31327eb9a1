/** The plane, slice and zoom of each case, kept for as long as the tab. */

/** @import {Viewer} from "./viewer.js" */
import { showSpot, takeEntrySpot } from "./address.js";

/** @param {Viewer} viewer */
const nameEntry = ({ scene, space }) => `segviz-view ${scene.viewKey} ${space.shape}`;

/** Another label lies elsewhere, so it keeps only the plane. @param {Viewer} viewer */
export function restoreViewpoint(viewer) {
  const kept = JSON.parse(sessionStorage.getItem(nameEntry(viewer)) ?? "null");
  if (kept) viewer.change({ plane: kept.plane });
  if (kept?.label === viewer.scene.label)
    viewer.change({ position: kept.position, view: kept.view });
  const spot = takeEntrySpot();
  const plane = viewer.space.planes.findIndex(({ name }) => name === spot.plane);
  if (plane >= 0) viewer.change({ plane });
  if (Number.isFinite(spot.slice)) viewer.showSlice(spot.slice);
}

/** @param {Viewer} viewer */
export function keepViewpoint(viewer) {
  const { plane, position, view } = viewer.state;
  const kept = JSON.stringify({ label: viewer.scene.label, plane, position, view });
  if (sessionStorage.getItem(nameEntry(viewer)) !== kept)
    sessionStorage.setItem(nameEntry(viewer), kept);
  if (!viewer.root.isConnected) return;
  showSpot(viewer.space.isVolume ? { plane: viewer.plane.name, slice: String(viewer.index) } : {});
}
