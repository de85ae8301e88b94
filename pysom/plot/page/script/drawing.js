// The map on its canvas, from the bottom up: cells, borders, links, items, and what is open.
import { placeCaptions } from "./captions.js";
import { colouring } from "./colouring.js";
import { hits, membersOf } from "./data.js";
import { data } from "./packed.js";
import {
  canvas,
  discRadius,
  dotRadius,
  everyUnit,
  itemPlace,
  sides,
  unitPlace,
  viewport,
  VISIBLE_DOT,
} from "./geometry.js";
import { groupCounts } from "./lists.js";
import { relatedTo } from "./relations.js";
import { selection } from "./selection.js";
import { state } from "./state.js";

const INK = "#1d2329";
const FADED = 0.22;
const FEW_ITEMS = 100; // so few are hard to spot unless their units are outlined
const FADED_TINT = 0.4;
const HEAVIEST_LINKS = 200;
const FEWEST_WIDTHS = 5; // so that the lightest link is thin, even where it is the only one
const LINES_FROM_ITEM = 1500;
const DOT_OVER_VALUES = 3.5; // smaller dots would only hide the cells' colours
const TURN = 2 * Math.PI;
const pen = canvas.getContext("2d");
let view;
let isQueued = false;

export function redraw() {
  if (isQueued) return;
  isQueued = true;
  requestAnimationFrame(() => {
    isQueued = false;
    draw();
  });
}

function draw() {
  view = viewport();
  canvas.width = Math.round(view.width * devicePixelRatio);
  canvas.height = Math.round(view.height * devicePixelRatio);
  canvas.classList.toggle("zoomed", view.camera.zoom > 1);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineCap = pen.lineJoin = "round";
  const units = everyUnit.filter((unit) => view.shows(unitPlace(unit), view.scale));
  for (const unit of units) drawCell(unit);
  drawBorders();
  const isAboutItems = state.item !== null || (selection.isSearch && !state.units.length);
  if (data.links && state.links && !isAboutItems) drawLinks();
  for (const unit of units) if (hits[unit]) drawItems(unit);
  for (const unit of state.units) outline(unit, INK, 2.5);
  if (state.item !== null) drawOpenItem(state.item);
  placeCaptions(view, units);
}

function fillWith(colour, opacity = 1) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
  pen.fill();
}

function strokeWith(colour, width, opacity = 1) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity });
  pen.stroke();
}

function traceCell(unit) {
  const [x, y] = unitPlace(unit);
  pen.beginPath();
  for (const [dx, dy] of data.corners) pen.lineTo(...view.toScreen([x + dx, y + dy]));
  pen.closePath();
}

function traceCircle(place, radius) {
  pen.beginPath();
  pen.arc(...view.toScreen(place), radius, 0, TURN);
}

function outline(unit, colour, width) {
  traceCell(unit);
  strokeWith(colour, width);
}

function drawCell(unit) {
  traceCell(unit);
  const faded = colouring.groups ? FADED_TINT : FADED;
  // A tint is that of the unit's commonest group, which the few that were chosen need not have.
  const least = colouring.groups ? hits[unit] / 2 : 0;
  const isFaded = selection.isFiltered && selection.onAnyUnit.hits[unit] <= least;
  fillWith(colouring.ofUnit(unit), isFaded ? faded : 1);
  if (view.scale > 8) strokeWith("white", 0.7, 0.7);
}

function drawBorders() {
  const halfSide = data.corners.length === 6 ? 0.5 / Math.sqrt(3) : 0.5;
  pen.beginPath();
  for (const [first, second] of sides) {
    if (data.regions[first] === data.regions[second]) continue;
    const [[x1, y1], [x2, y2]] = [unitPlace(first), unitPlace(second)];
    const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
    const [dx, dy] = [(y2 - y1) * halfSide, (x1 - x2) * halfSide];
    pen.moveTo(...view.toScreen([x - dx, y - dy]));
    pen.lineTo(...view.toScreen([x + dx, y + dy]));
  }
  if (colouring.key === "cluster") strokeWith("white", Math.min(view.scale / 7, 5));
  else strokeWith(INK, 1.2, 0.6);
}

/** Lines bend, since a straight one would seem to touch every unit in its row. */
function traceArc(from, to) {
  const [[x1, y1], [x2, y2]] = [view.toScreen(from), view.toScreen(to)];
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.quadraticCurveTo((x1 + x2) / 2 + (y1 - y2) / 7, (y1 + y2) / 2 + (x2 - x1) / 7, x2, y2);
}

/**
 * The links of the open units if there are any, else of those of the selection: the heaviest,
 * and each unit's own heaviest, so that the sparse parts of a graph show too.
 */
function drawLinks() {
  const { from, to, weights } = data.links;
  const open = new Set(state.units);
  const isWanted = (unit) => open.size ? open.has(unit) : selection.hits[unit];
  const [shown, linked] = [[], new Set()];
  for (let link = 0; link < from.length; link++) {
    const ends = [from[link], to[link]].filter(isWanted);
    if (!ends.some((unit) => shown.length < HEAVIEST_LINKS || !linked.has(unit))) continue;
    shown.push(link);
    linked.add(from[link]).add(to[link]);
  }
  for (const link of shown) {
    const share = weights[link] / Math.max(weights[shown[0]], FEWEST_WIDTHS * weights.at(-1));
    traceArc(unitPlace(from[link]), unitPlace(to[link]));
    const width = Math.max(share * Math.min(view.scale / 5, 9), 0.7);
    strokeWith(INK, width, (open.size ? 0.4 : 0.2) + 0.35 * Math.sqrt(share));
  }
}

function drawItems(unit) {
  const radius = view.scale * dotRadius(unit);
  const isCloseUp = radius >= DOT_OVER_VALUES && view.camera.zoom > 1;
  if (colouring.groups ? radius >= VISIBLE_DOT : isCloseUp) drawDots(unit, radius);
  else if (colouring.groups) {
    if (selection.hits[unit] < hits[unit]) drawDisc(unit, membersOf(unit), FADED);
    drawDisc(unit, membersOf(unit).filter((item) => selection.flags[item]), 1);
  }
  if (selection.hits[unit] && selection.isFiltered && selection.items.length <= FEW_ITEMS) {
    outline(unit, INK, 1);
  }
}

function drawDots(unit, radius) {
  for (const item of membersOf(unit)) {
    const place = itemPlace(item);
    if (!view.shows(place, radius)) continue;
    const opacity = selection.flags[item] ? 1 : FADED;
    traceCircle(place, radius);
    fillWith(colouring.ofItem?.(item) ?? "#7d8790", opacity);
    if (radius >= DOT_OVER_VALUES) strokeWith("white", 0.8, opacity);
  }
}

/** A pie of the groups of some of the unit's items. */
function drawDisc(unit, items, opacity) {
  const [total, { colours }] = [items.length, colouring.groups];
  const radius = Math.max(
    view.scale * discRadius(unit) * Math.sqrt(total / hits[unit]),
    VISIBLE_DOT * (total < hits[unit] ? 2 : 1),
  );
  const middle = view.toScreen(unitPlace(unit));
  let angle = -TURN / 4;
  for (const [group, count] of groupCounts(colouring.groups, items)) {
    pen.beginPath();
    pen.moveTo(...middle);
    pen.arc(...middle, radius, angle, angle + TURN * count / total);
    fillWith(colours[group], opacity);
    angle += TURN * count / total;
  }
}

function drawOpenItem(item) {
  const related = [...relatedTo(item).keys()].slice(0, LINES_FROM_ITEM);
  const ring = (other, least, width) => {
    traceCircle(itemPlace(other), Math.max(view.scale * dotRadius(data.units[other]), least));
    fillWith(colouring.ofItem?.(other) ?? "white");
    strokeWith(INK, width);
  };
  outline(data.units[item], INK, 2);
  for (const other of related) {
    traceArc(itemPlace(item), itemPlace(other));
    strokeWith(INK, 1, Math.max(0.7 / Math.cbrt(1 + related.length / 10), 0.15));
  }
  for (const other of related) ring(other, 2.5, 1);
  ring(item, 5.5, 2.5);
}
