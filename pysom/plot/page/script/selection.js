// The selection: the items that the map shows strongly, the panel lists and describes, and the
// download saves. They are in any chosen cluster, any chosen class and any chosen unit, and are
// found by the search.
import { groupings, itemCount, ranked, unitCount, unusualFirst } from "./data.js";
import { data } from "./packed.js";
import { search } from "./search.js";
import { state, watch } from "./state.js";

export const SELECTION_FIELDS = ["cluster", "class", "units", "query", "inside", "colour"];

function subset(items) {
  const [flags, hits] = [new Uint8Array(itemCount), new Uint32Array(unitCount)];
  for (const item of items) {
    flags[item] = 1;
    hits[data.units[item]]++;
  }
  return { items, flags, hits };
}

export const selection = {
  ...subset([]),
  isSearch: false,
  isFiltered: false, // by a group or the search
  isNarrowed: false, // by those, or by units
  isUnusualFirst: false,
  onAnyUnit: subset([]), // what the choice of units is made from
  foundElsewhere: 0, // by the search, but outside the chosen groups and units
};

function keeping(items, chosen, ofItems) {
  const wanted = new Set(chosen);
  return wanted.size ? items.filter((item) => wanted.has(ofItems[item])) : items;
}

watch(SELECTION_FIELDS, () => {
  const isSearch = state.query.trim() !== "";
  const isFiltered = isSearch || groupings.some((key) => state[key].length);
  const isUnusualFirst = state.colour === "unusual" && Boolean(unusualFirst);
  const everything = Array.from(isUnusualFirst ? unusualFirst : ranked);
  const found = isSearch ? search(state.query, state.inside, everything) : everything;
  const filtered = groupings.reduce(
    (items, key) => keeping(items, state[key], data[key].ofItems),
    found,
  );
  const items = keeping(filtered, state.units, data.units);
  Object.assign(selection, subset(items), {
    isSearch,
    isFiltered,
    isNarrowed: isFiltered || state.units.length > 0,
    isUnusualFirst,
    onAnyUnit: subset(filtered),
    foundElsewhere: isSearch ? found.length - items.length : 0,
  });
});
