// Names on the map: of regions, and of items once there is room. None covers another.
import { hits, membersOf, nameOf } from "./data.js";
import { data } from "./packed.js";
import { byId, clamp, element, shortened } from "./dom.js";
import { discRadius, dotRadius, everyUnit, itemPlace, sides, unitPlace } from "./geometry.js";
import { groupCounts } from "./lists.js";
import { relatedTo } from "./relations.js";
import { selection } from "./selection.js";
import { state } from "./state.js";

const MOST_CAPTIONS = 120;
const MOST_REGIONS = 40;
const WHOLE_SHARE = 0.35; // of its region that a whole name may cover
const BRIEF_SHARE = 0.7;
const FEW_REGIONS = 8; // so few are named however small they are
const LINE_HEIGHT = 14;
const LONGEST_LINE = 16;
const NAMED_CELL = 75; // pixels across, from which a unit bears the name of its first item
const NAMED_DOT = 11; // pixels of radius, from which every item bears its name
const FEW_FOUND = 12;
const ruler = document.createElement("canvas").getContext("2d");
const knownRegions = new WeakMap();

/**
 * For each unit, the commonest cluster among the given items there, and one unit that stands for
 * its connected patch. A small cluster that shares its units so gets its own name once it is chosen.
 */
function regionsOf(subset) {
  if (!knownRegions.has(subset)) {
    const clusters = everyUnit.map((unit) => {
      const items = membersOf(unit).filter((item) => subset.flags[item]);
      return groupCounts(data.cluster, items)[0]?.[0];
    });
    const parents = [...everyUnit];
    const top = (unit) => {
      while (parents[unit] !== unit) unit = parents[unit] = parents[parents[unit]];
      return unit;
    };
    for (const [a, b] of sides) if (clusters[a] === clusters[b]) parents[top(b)] = top(a);
    knownRegions.set(subset, { clusters, patchOf: everyUnit.map(top) });
  }
  return knownRegions.get(subset);
}

/** A name for each cluster's fullest patch on the screen, the fullest first. */
function regionCaptions(view, units) {
  const subset = selection.onAnyUnit;
  const [{ clusters, patchOf }, patches] = [regionsOf(subset), new Map()];
  for (const unit of units) {
    if (!subset.hits[unit] || !view.shows(unitPlace(unit))) continue;
    if (!patches.has(patchOf[unit])) patches.set(patchOf[unit], { units: [], size: 0 });
    patches.get(patchOf[unit]).units.push(unit);
    patches.get(patchOf[unit]).size += subset.hits[unit];
  }
  const captions = new Map();
  for (const patch of [...patches.values()].sort((a, b) => b.size - a.size)) {
    const cluster = clusters[patch.units[0]];
    if (captions.has(cluster)) continue;
    const room = patch.units.length * view.scale ** 2;
    const isWanted = patches.size <= FEW_REGIONS || state.cluster.includes(cluster);
    const wording = regionWording(cluster, isWanted ? Infinity : room);
    captions.set(cluster, wording && { ...wording, ...regionPlace(view, patch.units, wording) });
  }
  return [...captions.values()].filter(Boolean).slice(0, MOST_REGIONS);
}

/** In the middle of the patch or, if the name would bury what was chosen, beside it. */
function regionPlace(view, units, wording) {
  const [places, [width, height]] = [units.map(unitPlace), sizeOf(wording)];
  if (selection.isFiltered && width * height > WHOLE_SHARE * units.length * view.scale ** 2) {
    const clear = (view.scale + height) / 2 / LINE_HEIGHT + 0.2;
    const isRoomAbove = view.toScreen(places[0])[1] > view.scale / 2 + height;
    return { place: places.at(isRoomAbove ? 0 : -1), shifts: [isRoomAbove ? -clear : clear] };
  }
  const [x, y] = [0, 1].map((axis) =>
    places.reduce((sum, place) => sum + place[axis], 0) / places.length
  );
  const gap = (place) => Math.hypot(place[0] - x, place[1] - y);
  // In a large cell the name stands at the foot, clear of the dots.
  const shifts = view.scale < NAMED_CELL ? [0, -1, 1] : [0.42 * view.scale / LINE_HEIGHT];
  return { place: places.reduce((best, other) => gap(other) < gap(best) ? other : best), shifts };
}

/** The whole name, or its first part, or nothing: names must not bury the map. */
function regionWording(cluster, room) {
  const name = data.cluster.names[cluster];
  const full = { kind: "span.region", lines: wrapped(name) };
  const first = name.split(", ")[0];
  const brief = {
    kind: "span",
    lines: [shortened(first === name ? name : `${cluster}. ${first} …`, LONGEST_LINE + 6)],
  };
  const areaOf = (caption) => sizeOf(caption).reduce((width, height) => width * height);
  if (areaOf(full) <= WHOLE_SHARE * room) return full;
  return areaOf(brief) <= BRIEF_SHARE * room ? brief : null;
}

function sizeOf({ kind, lines }) {
  ruler.font = `${kind === "span" ? "11px" : "600 12px"} system-ui, sans-serif`;
  const width = Math.max(...lines.map((line) => ruler.measureText(line).width));
  return [width + 8, lines.length * LINE_HEIGHT + 1];
}

function wrapped(name) {
  const text = shortened(name, 2 * LONGEST_LINE + 4);
  const spaces = [...text.matchAll(/ /g)].map((match) => match.index);
  if (text.length <= LONGEST_LINE || !spaces.length) return [text];
  const cut =
    spaces.sort((a, b) => Math.abs(a - text.length / 2) - Math.abs(b - text.length / 2))[0];
  return [text.slice(0, cut), text.slice(cut + 1)];
}

function itemCaption(view, item, isFirstOfUnit) {
  const name = nameOf(item);
  const text = data.trees ? name.replace(/^.*[/\\](?=.)/, "") : name;
  const unit = data.units[item];
  const standsForUnit = isFirstOfUnit && view.scale * dotRadius(unit) < NAMED_DOT;
  const radius = standsForUnit ? discRadius(unit) : dotRadius(unit);
  const clear = Math.max(view.scale * radius, 5) / LINE_HEIGHT + 0.6;
  return {
    kind: "span",
    lines: [shortened(text, 26)],
    place: standsForUnit ? unitPlace(unit) : itemPlace(item),
    shifts: [-clear, clear],
  };
}

function namedItems(view, units) {
  if (view.scale < NAMED_CELL || !data.names) return [];
  const used = units.filter((unit) => selection.hits[unit]).sort((a, b) => hits[b] - hits[a]);
  const lists = used.map((unit) =>
    membersOf(unit).filter((item) => selection.flags[item] && view.shows(itemPlace(item)))
  );
  const roomy = lists.filter((_, at) => view.scale * dotRadius(used[at]) >= NAMED_DOT);
  return [
    ...lists.flatMap((items) => [...items.slice(0, 1)]),
    ...roomy.flatMap((items) => [...items.slice(1)]),
  ];
}

function wantedCaptions(view, units) {
  // The names of those close by would cover the open item.
  const [x, y] = state.item === null ? [] : itemPlace(state.item);
  const isApart = (other) =>
    view.scale * Math.hypot(itemPlace(other)[0] - x, itemPlace(other)[1] - y) > NAMED_CELL;
  const related = state.item === null ? [] : [...relatedTo(state.item).keys()].slice(0, FEW_FOUND);
  const first = state.item === null ? [] : [state.item, ...related.filter(isApart)];
  if (selection.isSearch && selection.items.length <= FEW_FOUND) first.push(...selection.items);
  const later = namedItems(view, units).filter((item) => !first.includes(item)).slice(
    0,
    5 * MOST_CAPTIONS,
  );
  const captionsOf = (items, isFirstOfUnit) =>
    [...new Set(items)].map((item) => itemCaption(view, item, isFirstOfUnit));
  return [...captionsOf(first, false), ...regionCaptions(view, units), ...captionsOf(later, true)];
}

export function placeCaptions(view, units) {
  const [taken, shown] = [[], []];
  if (state.item !== null) {
    const [x, y] = view.toScreen(itemPlace(state.item));
    taken.push({ left: x - 5, top: y - 5, right: x + 5, bottom: y + 5 });
  }
  for (const { kind, lines, place, shifts } of state.labels ? wantedCaptions(view, units) : []) {
    if (!view.shows(place) || shown.length === MOST_CAPTIONS) continue;
    const [width, height] = sizeOf({ kind, lines });
    const [x, y] = view.toScreen(place);
    const left = clamp(x - width / 2, 0, view.width - width);
    const isFree = (top) =>
      !taken.some((box) =>
        left < box.right && box.left < left + width && top < box.bottom && box.top < top + height
      );
    const top = shifts
      .map((shift) => clamp(y - height / 2 + shift * LINE_HEIGHT, 0, view.height - height))
      .find(isFree);
    if (top === undefined) continue;
    taken.push({ left, top, right: left + width, bottom: top + height });
    shown.push(element(kind, lines.join("\n")));
    Object.assign(shown.at(-1).style, { left: `${left}px`, top: `${top}px` });
  }
  byId("captions").replaceChildren(...shown);
}
