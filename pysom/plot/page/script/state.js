// What the user has chosen. It is kept in the address, so a reload or a link shows the same view.
import { hasContents, hasText } from "./contents.js";
import { itemCount, unitCount } from "./data.js";
import { data } from "./packed.js";
import { isFramed } from "./dom.js";

export const NO_SELECTION = { cluster: [], class: [], units: [], query: "" };
export const WHOLE_MAP = { zoom: 1, x: 0, y: 0 };
const DEFAULTS = {
  item: null,
  ...NO_SELECTION,
  ...WHOLE_MAP,
  colour: data.class ? "class" : "cluster",
  column: 0,
  tab: "clusters",
  inside: hasText || (hasContents && !data.names),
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
  parsed.inside &&= hasContents;
  for (const key of ["cluster", "class", "units"]) {
    const count = key === "units" ? unitCount : data[key]?.names.length;
    const numbers = (fields.get(key) ?? "").split(",").map((text) => below(text, count));
    parsed[key] = [...new Set(numbers)].filter((number) => number !== null);
  }
  parsed.item = below(fields.get("item"), itemCount);
  parsed.column = below(fields.get("column"), data.columns.length) ?? 0;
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

/** Whether the change that is under way is one by Back or Forward. */
export let isReturning = false;

function returnTo(text) {
  isReturning = true;
  update(parseState(text));
  isReturning = false;
}

export function goBack() {
  if (isFramed) returnTo(trail.pop());
  else history.back();
}

/** The list with the number added or, if it is there, taken out. */
export const toggled = (numbers, number) =>
  numbers.includes(number) ? numbers.filter((other) => other !== number) : [...numbers, number];

if (!isFramed) history.scrollRestoration = "manual";
addEventListener("popstate", () => returnTo(savedText()));
