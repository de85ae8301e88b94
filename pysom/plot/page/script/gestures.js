// Working the map with mouse, fingers and keys.
import { unitSummary } from "./colouring.js";
import { membersOf, nameOf } from "./data.js";
import { data } from "./packed.js";
import { byId, clamp, element, isFramed, narrowScreen, shortened } from "./dom.js";
import { bringIntoView, canvas, panBy, targetAt, unitPlace, zoomBy } from "./geometry.js";
import { selection } from "./selection.js";
import { NO_SELECTION, state, toggled, update, visit, WHOLE_MAP } from "./state.js";

const ZOOM_STEP = 1.6;
const DRAG_DISTANCE = 5; // pixels; a shorter move is an unsteady click
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const NOTHING_OPEN = { item: null, units: [] };
const pointers = new Map();
let travelled = 0;

function pointOf(event) {
  const box = canvas.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

function onPointerDown(event) {
  if (event.button !== 0) return;
  if (!pointers.size) travelled = 0;
  pointers.set(event.pointerId, pointOf(event));
  canvas.setPointerCapture(event.pointerId);
  byId("tip").hidden = true;
}

function onPointerMove(event) {
  const [before, now] = [pointers.get(event.pointerId), pointOf(event)];
  if (!before) return showTip(now);
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  pointers.set(event.pointerId, now);
  travelled += Math.hypot(now[0] - before[0], now[1] - before[1]);
  if (!other) return panBy(now[0] - before[0], now[1] - before[1]);
  const span = (point) => Math.max(Math.hypot(point[0] - other[0], point[1] - other[1]), 1);
  zoomBy(span(now) / span(before), other);
}

function onMapClick(event) {
  if (travelled > DRAG_DISTANCE) return;
  const { unit, item } = targetAt(pointOf(event));
  if (unit === null) update(NOTHING_OPEN);
  else if (event.shiftKey) update({ item: null, units: toggled(state.units, unit) });
  else visit(item === null ? { item, units: [unit] } : { item });
}

function onWheel(event) {
  // Where the page around the map scrolls, the plain wheel is left to do that.
  if ((isFramed || narrowScreen.matches) && !event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const pixels = event.deltaMode ? 30 * event.deltaY : event.deltaY;
  zoomBy(Math.exp(-clamp(pixels * (event.ctrlKey ? 0.01 : 0.003), -0.4, 0.4)), pointOf(event));
}

function showTip(point) {
  const [x, y] = point;
  const [tip, { unit, item }] = [byId("tip"), targetAt(point)];
  tip.hidden = unit === null;
  if (unit === null) return;
  const members = membersOf(unit).filter((member) => selection.onAnyUnit.flags[member]);
  if (selection.isUnusualFirst) members.reverse();
  const items = item === null ? [...members.slice(0, data.names ? 3 : 0)] : [item];
  tip.replaceChildren(
    element("p", element("b", `Unit ${unit}`), ` · ${unitSummary(unit)}`),
    ...items.map((each) => element("p", shortened(nameOf(each), 80))),
  );
  tip.style.left = `${clamp(x + 14, 0, canvas.clientWidth - tip.offsetWidth)}px`;
  tip.style.top = `${y > canvas.clientHeight / 2 ? y - tip.offsetHeight - 14 : y + 20}px`;
}

/** The arrows stop at an edge, unless the map is a torus. With Shift they add to the selection. */
function step([down, right], isAdding) {
  const current = state.item === null ? state.units.at(-1) : data.units[state.item];
  const [rows, columns] = data.shape;
  const moved = (at, count) => data.isToroidal ? (at + count) % count : clamp(at, 0, count - 1);
  const unit = current === undefined
    ? targetAt([canvas.clientWidth / 2, canvas.clientHeight / 2]).unit ?? 0
    : moved(Math.floor(current / columns) + down, rows) * columns +
      moved(current % columns + right, columns);
  const kept = isAdding ? state.units.filter((other) => other !== unit) : [];
  update({ item: null, units: [...kept, unit] });
  bringIntoView(unitPlace(unit));
}

function onMapKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in ARROWS) step(ARROWS[event.key], event.shiftKey);
  else if (event.key === "+" || event.key === "=") zoomBy(ZOOM_STEP);
  else if (event.key === "-") zoomBy(1 / ZOOM_STEP);
  else if (event.key === "0") update(WHOLE_MAP);
  else if (event.key === "Enter") byId("panel").querySelector("h2").focus();
  else if (event.key === "Escape") {
    update(state.units.length || state.item !== null ? NOTHING_OPEN : NO_SELECTION);
  } else return;
  event.preventDefault();
}

export function startGestures() {
  canvas.addEventListener("pointerdown", onPointerDown);
  canvas.addEventListener("pointermove", onPointerMove);
  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(ending, (event) => pointers.delete(event.pointerId));
  }
  canvas.addEventListener("pointerleave", () => byId("tip").hidden = true);
  canvas.addEventListener("click", onMapClick);
  canvas.addEventListener("wheel", onWheel, { passive: false });
  canvas.addEventListener("keydown", onMapKey);
  byId("zoom-in").addEventListener("click", () => zoomBy(ZOOM_STEP));
  byId("zoom-out").addEventListener("click", () => zoomBy(1 / ZOOM_STEP));
  byId("zoom-fit").addEventListener("click", () => update(WHOLE_MAP));
}
