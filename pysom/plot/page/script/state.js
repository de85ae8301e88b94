// What the user has chosen. It is kept in the address, so a reload or a link shows the same view.
import { itemCount, unitCount } from "./data.js";
import { data } from "./packed.js";
import { isFramed } from "./dom.js";

export const NOTHING_OPEN = { item: null, units: [] };
export const NO_FILTER = { cluster: null, class: null, query: "" };
export const WHOLE_MAP = { zoom: 1, x: 0, y: 0 };
const DEFAULTS = {
  ...NOTHING_OPEN,
  ...NO_FILTER,
  ...WHOLE_MAP,
  colour: data.class ? "class" : "cluster",
  column: 0,
  tab: "clusters",
  inside: false,
  labels: true,
  links: true,
};
// Browsers refuse to change the address many times a second.
const SAVE_DELAY = 120;

const listeners = [];
const trail = []; // in a notebook, where the history is the notebook's own
let saving = 0;

// A notebook's frame has no address of its own, but its name lasts as long.
const savedText = () => isFramed && !location.hash ? self.name : location.hash.slice(1);

/** The address may have been edited, or be that of an older file of the same name. */
function parseState(text) {
  const fields = new URLSearchParams(text);
  const below = (value, count) =>
    /^\d+$/.test(value ?? "") && Number(value) < count ? Number(value) : null;
  const parsed = { ...DEFAULTS };
  for (const key of ["colour", "tab", "query"]) parsed[key] = fields.get(key) ?? parsed[key];
  for (const key of ["inside", "labels", "links"]) {
    if (fields.has(key)) parsed[key] = fields.get(key) === "true";
  }
  for (const key of ["zoom", "x", "y"]) {
    if (Number.isFinite(parseFloat(fields.get(key)))) parsed[key] = parseFloat(fields.get(key));
  }
  for (const key of ["cluster", "class"]) {
    parsed[key] = below(fields.get(key), data[key]?.names.length);
  }
  parsed.item = below(fields.get("item"), itemCount);
  parsed.column = below(fields.get("column"), data.columns.length) ?? 0;
  const units = (fields.get("units") ?? "").split(",").map((unit) => below(unit, unitCount));
  parsed.units = [...new Set(units)].filter((unit) => unit !== null);
  return parsed;
}

export const state = parseState(savedText());

function stateText() {
  const changed = Object.keys(state).filter((key) => String(state[key]) !== String(DEFAULTS[key]));
  return new URLSearchParams(changed.map((key) => [key, String(state[key])])).toString();
}

function saveState() {
  clearTimeout(saving);
  if (isFramed) self.name = stateText();
  else history.replaceState(history.state, "", `#${stateText()}`);
}

/** `listener` is called now, and whenever one of the fields `keys` changes. */
export function watch(keys, listener) {
  listeners.push([keys, listener]);
  listener();
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => String(changes[key]) !== String(state[key]));
  Object.assign(state, changes);
  if (changed.every((key) => key in WHOLE_MAP || key === "query" || key === "units")) {
    clearTimeout(saving);
    saving = setTimeout(saveState, SAVE_DELAY);
  } else saveState();
  for (const [keys, listener] of listeners) {
    if (keys.some((key) => changed.includes(key))) listener();
  }
}

/** An update that Back undoes. */
export function visit(changes) {
  saveState();
  if (isFramed) trail.push(stateText());
  else history.pushState("visited", "");
  update(changes);
  saveState();
}

export const canGoBack = () => isFramed ? trail.length > 0 : history.state === "visited";

export function goBack() {
  if (isFramed) update(parseState(trail.pop()));
  else history.back();
}

addEventListener("popstate", () => update(parseState(savedText())));
