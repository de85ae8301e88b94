// Joins the parts: each is redrawn when the fields of the state that it shows have changed.
import { startControls } from "./controls.js";
import { itemCount } from "./data.js";
import { data } from "./packed.js";
import { byId, counted } from "./dom.js";
import { redraw } from "./drawing.js";
import { FILTER_FIELDS } from "./filter.js";
import { bringIntoView, canvas, itemPlace } from "./geometry.js";
import { startGestures } from "./gestures.js";
import { clusterCount } from "./overview.js";
import { showPanel } from "./panel.js";
import { state, watch } from "./state.js";

byId("summary").textContent = [
  counted(itemCount),
  counted(clusterCount, "cluster", "clusters") +
  (data.cluster.hasRest ? ", and small components" : ""),
  data.class && counted(data.class.names.length - Number(data.class.hasRest), "class", "classes"),
  `${data.shape.join(" × ")} units${data.isToroidal ? ", whose opposite edges meet" : ""}`,
].filter(Boolean).join(" · ");

startControls();
startGestures();
watch([...FILTER_FIELDS, "item", "units", "tab"], showPanel);
watch(["item"], () => {
  // Not on loading: a reload keeps the view even if the user has panned away from the item.
  if (state.item !== null && !document.body.ariaBusy) bringIntoView(itemPlace(state.item));
});
watch(Object.keys(state), redraw);
new ResizeObserver(redraw).observe(canvas);
document.body.ariaBusy = null;
