// Where units and items lie. On the map neighbouring units are 1 apart; the screen is in CSS pixels.
import { hits, membersOf, placeInUnit, unitCount } from "./data.js";
import { data } from "./packed.js";
import { byId, clamp } from "./dom.js";
import { selection } from "./selection.js";
import { state, update } from "./state.js";

export const canvas = byId("map");
export const everyUnit = Array.from({ length: unitCount }, (_, unit) => unit);
export const unitPlace = (unit) => [data.positions[2 * unit], data.positions[2 * unit + 1]];
const gapBetween = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

const MARGIN = 0.65;
const DISC_RADIUS = 0.43;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const extent = [0, 1].map((axis) =>
  everyUnit.reduce((most, unit) => Math.max(most, unitPlace(unit)[axis]), 0)
);

// A disc's area follows its items up to this many, so that a few crowded units don't dwarf the rest.
const usedHits = hits.filter(Boolean).sort();
const fullDisc = Math.max(usedHits[Math.floor(0.9 * usedHits.length)], 9);
export const discRadius = (unit) => DISC_RADIUS * Math.sqrt(Math.min(hits[unit] / fullDisc, 1));
export const dotRadius = (unit) => 0.78 * discRadius(unit) / Math.sqrt(hits[unit]);

/** A unit's items spiral out from its middle, as the seeds of a sunflower do. */
export function itemPlace(item) {
  const [unit, rank] = [data.units[item], placeInUnit[item]];
  const [x, y] = unitPlace(unit);
  const away = hits[unit] > 1 ? discRadius(unit) * Math.sqrt((rank + 0.5) / hits[unit]) * 0.94 : 0;
  return [x + away * Math.cos(rank * GOLDEN_ANGLE), y + away * Math.sin(rank * GOLDEN_ANGLE)];
}

/** Each pair of units that share a side. */
export const sides = everyUnit.flatMap((unit) =>
  [...new Set([1, data.shape[1] - 1, data.shape[1], data.shape[1] + 1])]
    .map((step) => [unit, unit + step])
    .filter(([, other]) =>
      other < unitCount && Math.abs(gapBetween(unitPlace(unit), unitPlace(other)) - 1) < 0.01
    )
);

const fittingScale = (width, height) =>
  Math.min(width / (extent[0] + 2 * MARGIN), height / (extent[1] + 2 * MARGIN));

/** Zooming ends when the dots of the fullest unit are large enough to bear names. */
function allowedCamera({ zoom, x, y }) {
  const closest = Math.max(...extent, 4) * Math.max(1, Math.sqrt(usedHits.at(-1)) / 8);
  zoom = clamp(zoom, 1, closest);
  const reach = extent.map((length) => (length / 2 + MARGIN) * Math.min(1 - 1 / zoom ** 2, 1));
  const rounded = (value) => Number(value.toFixed(4));
  return {
    zoom: rounded(zoom),
    x: rounded(clamp(x, -reach[0], reach[0])),
    y: rounded(clamp(y, -reach[1], reach[1])),
  };
}

/** The state's `x` and `y` are how far the middle of the screen is from the middle of the map. */
export function viewport() {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const camera = allowedCamera(state);
  const scale = fittingScale(width, height) * camera.zoom;
  const left = width / 2 - scale * (extent[0] / 2 + camera.x);
  const top = height / 2 - scale * (extent[1] / 2 + camera.y);
  const toScreen = (place) => [left + scale * place[0], top + scale * place[1]];
  const shows = (place, margin = 0) => {
    const [x, y] = toScreen(place);
    return x >= -margin && x <= width + margin && y >= -margin && y <= height + margin;
  };
  const toMap = (point) => [(point[0] - left) / scale, (point[1] - top) / scale];
  return { width, height, scale, camera, toScreen, toMap, shows };
}

export function panBy(right, down) {
  const { scale, camera } = viewport();
  update(allowedCamera({ ...camera, x: camera.x - right / scale, y: camera.y - down / scale }));
}

/** The open item, or the fullest unit of the selection: one on the screen, if any is. */
export function focusPlace() {
  if (state.item !== null) return itemPlace(state.item);
  if (!selection.isNarrowed || !selection.items.length) return null;
  if (selection.items.length === 1) return itemPlace(selection.items[0]);
  const { shows } = viewport();
  const used = everyUnit.filter((unit) => selection.hits[unit]);
  const shown = used.filter((unit) => shows(unitPlace(unit)));
  const fuller = (best, unit) => selection.hits[unit] > selection.hits[best] ? unit : best;
  return unitPlace((shown.length ? shown : used).reduce(fuller));
}

function focusPoint() {
  const [{ width, height, shows, toScreen }, place] = [viewport(), focusPlace()];
  return place && shows(place) ? toScreen(place) : [width / 2, height / 2];
}

/** What lies under the screen's point `fixed` stays there. */
export function zoomBy(factor, fixed = focusPoint()) {
  const { camera, toMap } = viewport();
  const { zoom } = allowedCamera({ ...camera, zoom: camera.zoom * factor });
  const [x, y] = toMap(fixed).map((value, axis) => value - extent[axis] / 2);
  const kept = camera.zoom / zoom;
  update(allowedCamera({ zoom, x: x + (camera.x - x) * kept, y: y + (camera.y - y) * kept }));
}

export function bringIntoView(place) {
  if (viewport().shows(place, -10)) return;
  update(allowedCamera({ ...state, x: place[0] - extent[0] / 2, y: place[1] - extent[1] / 2 }));
}

// Smaller dots merge into a disc, and are too small to aim at.
export const VISIBLE_DOT = 1;
const CLICKABLE_DOT = 4.5;

/** The unit under a point of the screen and, once zoomed in to large dots, the item. */
export function targetAt(point) {
  const { scale, toMap, camera } = viewport();
  const place = toMap(point);
  let [unit, least] = [null, Math.hypot(...data.corners[0])];
  for (const other of everyUnit) {
    const gap = gapBetween(place, unitPlace(other));
    if (gap < least) [unit, least] = [other, gap];
  }
  if (unit === null || camera.zoom === 1 || !(scale * dotRadius(unit) >= CLICKABLE_DOT)) {
    return { unit, item: null };
  }
  const item = membersOf(unit).find((member) =>
    gapBetween(place, itemPlace(member)) <= dotRadius(unit)
  );
  return { unit, item: item ?? null };
}
