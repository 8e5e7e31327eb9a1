/** The plane, slice, zoom and turn of each case, kept for as long as the tab. */

/** @import {Viewer} from "./viewer.js" */
import { showSpot, takeEntrySpot } from "./address.js";
import { nameSubject } from "./store.js";

/** @param {Viewer} viewer */
const nameEntry = ({ scene, space }) => `segviz-view ${scene.viewKey} ${space.shape}`;

/** Another label lies elsewhere, so it keeps only the plane. @param {Viewer} viewer */
export function restoreViewpoint(viewer) {
  const kept = JSON.parse(sessionStorage.getItem(nameEntry(viewer)) ?? "null");
  if (kept) viewer.change(kept.ofCase);
  if (kept?.subject === nameSubject(viewer.scene)) viewer.change(kept.ofLabel);
  const spot = takeEntrySpot();
  const plane = viewer.space.planes.findIndex(({ name }) => name === spot.plane);
  if (plane >= 0) viewer.change({ plane });
  // An address also names the view that nobody chose, which must not bind the next label.
  const wants3d = spot.plane === "3d";
  if ((plane >= 0 || wants3d) && wants3d !== viewer.isIn3d && viewer.state.mode !== "labels")
    viewer.change({ wants3d });
  if (Number.isFinite(spot.slice)) viewer.showSlice(spot.slice);
}

/** @param {Viewer} viewer */
export function keepViewpoint(viewer) {
  const { plane, wants3d, iou, position, view, turn, cut, isMoving } = viewer.state;
  if (isMoving) return;
  const kept = JSON.stringify({
    subject: nameSubject(viewer.scene),
    ofCase: { plane, wants3d, iou },
    ofLabel: { position, view, turn, cut },
  });
  if (sessionStorage.getItem(nameEntry(viewer)) !== kept)
    sessionStorage.setItem(nameEntry(viewer), kept);
  if (!viewer.root.isConnected) return;
  if (viewer.isIn3d) showSpot({ plane: "3d" });
  else if (viewer.space.isVolume)
    showSpot({ plane: viewer.plane.name, slice: String(viewer.index) });
  else showSpot({});
}
