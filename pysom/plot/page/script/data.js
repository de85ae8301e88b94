// The page's data, as making.py lays it out and file.py packs it.
//
// Items and units go by position. `units`, `numbers` (of clusters), `names`, `scores` and `ranks`
// have an entry for each item. `cluster` and `class` are groupings, with `ofItems` and `ofUnits`;
// if one `hasRest`, its last group gathers small components, or items without a class. `trees` and
// `neighbours` hold lists end to end, with their `counts` and how many were `leftOut`.
// What a map cannot supply is null.

const ARRAY_TYPES = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

async function unpack(text) {
  const binary = atob(text);
  const packed = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) packed[at] = binary.charCodeAt(at);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(0);
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return withArrays(head, bytes.subarray(end + 1));
}

function withArrays(value, body) {
  if (value === null || typeof value !== "object") return value;
  if (value.array) return readArray(value, body);
  if (typeof value[0] === "string") return value;
  for (const key of Object.keys(value)) value[key] = withArrays(value[key], body);
  return value;
}

function readArray({ array, start, length }, body) {
  const values = new ARRAY_TYPES[array](length);
  const [bytes, size] = [new Uint8Array(values.buffer), values.BYTES_PER_ELEMENT];
  for (let byte = 0; byte < size; byte++) {
    for (let at = 0; at < length; at++) bytes[at * size + byte] = body[start + byte * length + at];
  }
  return values;
}

export function runningTotals(counts) {
  const totals = new Uint32Array(counts.length + 1);
  counts.forEach((count, at) => totals[at + 1] = totals[at] + count);
  return totals;
}

export function tally(codes, length) {
  const counts = new Uint32Array(length);
  for (const code of codes) counts[code]++;
  return counts;
}

export const data = await unpack(document.getElementById("data").textContent);
export const itemCount = data.units.length;
export const unitCount = data.shape[0] * data.shape[1];
export const hits = tally(data.units, unitCount);
export const reasons = new Map(data.reasons); // of the most unusual items, in that order
export const groupings = ["cluster", "class"].filter((key) => data[key]);
for (const key of groupings) data[key].sizes = tally(data[key].ofItems, data[key].names.length);

/** Every item, the most typical or best connected first. */
export const ranked = Uint32Array.from(data.units.keys());
data.ranks ??= data.scores;
if (data.ranks) ranked.sort((a, b) => data.ranks[b] - data.ranks[a] || a - b);
export const unusualFirst = data.scores &&
  ranked.slice().sort((a, b) => data.scores[a] - data.scores[b] || a - b);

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
