// Joins the parts: each is redrawn when the fields of the state that it shows have changed.
import { startControls } from "./controls.js";
import { itemCount } from "./data.js";
import { data } from "./packed.js";
import { byId, counted } from "./dom.js";
import { redraw } from "./drawing.js";
import { bringIntoView, canvas, focusPlace } from "./geometry.js";
import { startGestures } from "./gestures.js";
import { classCount, clusterCount } from "./overview.js";
import { PANEL_FIELDS, showPanel } from "./panel.js";
import { state, watch } from "./state.js";

byId("summary").textContent = [
  counted(itemCount),
  counted(clusterCount, "cluster", "clusters") +
  (data.cluster.hasRest ? `, and ${data.cluster.names.at(-1)}` : ""),
  data.class && counted(classCount, "class", "classes"),
  `${data.shape.join(" × ")} units${data.isToroidal ? ", whose opposite edges meet" : ""}`,
].filter(Boolean).join(" · ");

startControls();
startGestures();
watch(PANEL_FIELDS, showPanel);
watch(["item", "cluster", "class", "query", "inside"], () => {
  // Not on loading: a reload keeps the view even if the user has panned away.
  if (!document.body.hasAttribute("aria-busy") && focusPlace()) bringIntoView(focusPlace());
});
watch(Object.keys(state), redraw);
new ResizeObserver(redraw).observe(canvas);
document.body.removeAttribute("aria-busy");
