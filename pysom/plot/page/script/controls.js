// The search box, the choice of colouring, and the legend.
import { COLOUR_FIELDS, colouring, MODES } from "./colouring.js";
import { hasContents } from "./contents.js";
import { data } from "./packed.js";
import { button, byId, element, shortened, swatch, whole } from "./dom.js";
import { selection } from "./selection.js";
import { state, toggled, update, visit, watch } from "./state.js";

// A short legend is always whole. A long one starts with the largest groups, in about three lines.
const SHORT_LEGEND = 16;
const LEGEND_CHARACTERS = 320;
const ENTRY_CHARACTERS = 12; // for the swatch and the size

function legendEntry(group) {
  const { key, groups } = colouring;
  const toggle = () => visit({ item: null, [key]: toggled(state[key], group) });
  const size = element("span.note", ` (${whole(groups.sizes[group])})`);
  const name = shortened(groups.names[group], 60);
  const entry = button("", toggle, swatch(groups.colours[group]), name, size);
  entry.dataset.group = group;
  return entry;
}

function markLegend() {
  for (const entry of byId("legend").querySelectorAll("[data-group]")) {
    entry.setAttribute("aria-pressed", state[colouring.key].includes(Number(entry.dataset.group)));
  }
}

function showLegend(isWhole = false) {
  const { groups } = colouring;
  if (!groups) {
    const ramp = element("span.ramp");
    ramp.style.background = `linear-gradient(to right, ${colouring.colours})`;
    const meaning = element("span.note", `\u2003${colouring.meaning}`);
    return byId("legend").replaceChildren(colouring.ends[0], ramp, colouring.ends[1], meaning);
  }
  const largest = [...groups.names.keys()].sort((a, b) => groups.sizes[b] - groups.sizes[a]);
  let room = LEGEND_CHARACTERS;
  const fits = (group) =>
    (room -= Math.min(groups.names[group].length, 60) + ENTRY_CHARACTERS) >= 0;
  const shown = isWhole || largest.length <= SHORT_LEGEND
    ? [...groups.names.keys()]
    : largest.filter(fits);
  byId("legend").replaceChildren(element("b", groups.title), ...shown.map(legendEntry));
  if (shown.length < largest.length) {
    const label = `Show all ${whole(largest.length)}`;
    byId("legend").append(button("link", () => showLegend(true), label));
  }
  markLegend();
}

function startColourChoice() {
  const buttons = MODES.map(({ key, label }) => button("", () => update({ colour: key }), label));
  byId("modes").append(...buttons);
  const select = byId("column");
  select.append(new Option("Column…", ""));
  data.columns.forEach((column, at) => {
    if (column.ofUnits) select.append(new Option(shortened(column.name, 60), at));
  });
  select.options[0].disabled = true;
  select.hidden = select.length === 1;
  select.addEventListener(
    "change",
    () => update({ colour: "column", column: Number(select.value) }),
  );
  watch(COLOUR_FIELDS, () => {
    MODES.forEach(({ key }, at) =>
      buttons[at].setAttribute("aria-pressed", String(key === colouring.key))
    );
    select.value = colouring.key === "column" ? state.column : "";
    showLegend();
  });
  watch(["cluster", "class"], markLegend);
}

function startSearchBox() {
  const box = byId("search");
  box.addEventListener("input", () => update({ item: null, units: [], query: box.value }));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !selection.isSearch) return;
    if (!selection.items.length && hasContents) update({ inside: !state.inside });
    if (selection.items.length) visit({ item: selection.items[0] });
  });
  watch(["inside"], () => {
    box.placeholder = state.inside ? 'Search for words, or "a phrase"' : "Search by name";
  });
  watch(["query"], () => {
    if (box.value !== state.query) box.value = state.query;
  });
}

export function startControls() {
  startColourChoice();
  startSearchBox();
  for (const key of ["inside", "labels", "links"]) {
    byId(key).addEventListener("change", () => update({ [key]: byId(key).checked }));
    watch([key], () => byId(key).checked = state[key]);
  }
  byId("inside-label").hidden = !hasContents;
  byId("links-label").hidden = !data.links;
}
