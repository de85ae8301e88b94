// The items that pass the chosen cluster, the chosen class and the search, all at once.
import { groupings, itemCount, ranked, unitCount } from "./data.js";
import { data } from "./packed.js";
import { search } from "./search.js";
import { state, watch } from "./state.js";

export const FILTER_FIELDS = ["cluster", "class", "query", "inside"];

export const passing = {
  isNarrowed: false,
  isSearch: false,
  items: [],
  flags: new Uint8Array(itemCount),
  hits: new Uint32Array(unitCount),
  foundElsewhere: 0, // by the search, but outside the chosen cluster or class
};

watch(FILTER_FIELDS, () => {
  const chosen = groupings.filter((key) => state[key] !== null);
  passing.isSearch = state.query.trim() !== "";
  passing.isNarrowed = passing.isSearch || chosen.length > 0;
  const found = passing.isSearch ? search(state.query, state.inside) : Array.from(ranked);
  passing.items = found.filter((item) =>
    chosen.every((key) => data[key].ofItems[item] === state[key])
  );
  passing.foundElsewhere = passing.isSearch ? found.length - passing.items.length : 0;
  passing.flags.fill(0);
  passing.hits.fill(0);
  for (const item of passing.items) {
    passing.flags[item] = 1;
    passing.hits[data.units[item]]++;
  }
});
