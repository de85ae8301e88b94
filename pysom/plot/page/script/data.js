// The page's data, as making.py lays it out and file.py packs it.
//
// Items and units go by position. `units`, `numbers` (of clusters), `names`, `scores` and `ranks`
// have an entry for each item. `cluster` and `class` are groupings, with `ofItems` and `ofUnits`;
// if one `hasRest`, its last group gathers small components, or items without a class. `trees` and
// `neighbours` hold lists end to end, with their `counts` and how many were `leftOut`.
// A column has its distinct values as `levels`, and each item's place among them in `codes`.
// `regions` has a cluster for every unit, even an empty one. `facts` are described in facts.py.
// What a map cannot supply is null.
import { data, runningTotals, tally } from "./packed.js";

export const itemCount = data.units.length;
export const unitCount = data.shape[0] * data.shape[1];
export const hits = tally(data.units, unitCount);
export const reasons = new Map(data.reasons); // of the most unusual items, in that order
export const groupings = ["cluster", "class"].filter((key) => data[key]);
for (const key of groupings) data[key].sizes = tally(data[key].ofItems, data[key].names.length);

/** The shortest number that a float32 stands for: 0.1, and not 0.10000000149. */
function shortest(value) {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return Number(value.toPrecision(9));
}

for (const column of data.columns) {
  const { levels, codes } = column;
  column.values = levels && levels.constructor.from(codes, (code) => levels[code]);
  column.exact = levels instanceof Float32Array ? shortest : (value) => value;
}
export const filledColumns = data.columns.filter((column) => column.values);

/** Every item, the most typical or best connected first. */
export const ranked = Uint32Array.from(data.units.keys());
data.ranks ??= data.scores;
// A row with no value has no score, and is neither typical nor unusual.
const hasNone = (values, item) => Number(Number.isNaN(values[item]));
const falling = (values, sign) => (a, b) =>
  hasNone(values, a) - hasNone(values, b) || sign * (values[b] - values[a]) || a - b;
if (data.ranks) ranked.sort(falling(data.ranks, 1));
export const unusualFirst = data.scores && ranked.slice().sort(falling(data.scores, -1));

const unitStarts = runningTotals(hits);
const byUnit = new Uint32Array(itemCount);
export const placeInUnit = new Uint32Array(itemCount);
const filled = new Uint32Array(unitCount);
for (const item of ranked) {
  const unit = data.units[item];
  placeInUnit[item] = filled[unit]++;
  byUnit[unitStarts[unit] + placeInUnit[item]] = item;
}

export const membersOf = (unit) => byUnit.subarray(unitStarts[unit], unitStarts[unit + 1]);
export const nameOf = (item) => data.names ? data.names[item] : String(item);
export const isRest = (groups, group) => groups.hasRest && group === groups.names.length - 1;
