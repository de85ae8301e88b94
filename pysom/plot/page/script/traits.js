// What sets some items apart from the others. It follows pysom/maps/describing step by step, on the
// facts and constants of facts.py, and a test holds the two to the same words.
import { itemCount } from "./data.js";
import { percent, roundedToEven, written } from "./figures.js";
import { data, runningTotals } from "./packed.js";

const limits = data.facts?.limits;

export const areFactsCut = Boolean(data.facts?.tables.some((table) => table.isCut));

function contrast(inside, size, total) {
  const rest = Math.max(itemCount - size, 1);
  const [share, others, usual] = [inside / size, (total - inside) / rest, total / itemCount];
  const lead = Math.max(share - others, 0);
  const error = Math.sqrt(usual * (1 - usual) * (1 / size + 1 / rest));
  const isSure = lead >= limits.least_surprise * error || lead === 1;
  return { share, others, strength: isSure && lead > 0 ? lead ** 2 / share : 0 };
}

const strongest = (traits, most) =>
  traits.filter((trait) => trait.strength > limits.least_strength)
    .sort((a, b) => b.strength - a.strength)
    .slice(0, most);

/** How many of the items have each fact. */
function countMarks(table, items) {
  table.starts ??= runningTotals(table.counts);
  table.held ??= runningTotals(table.steps).subarray(1);
  const counts = new Uint32Array(table.facts.length);
  for (const item of items) {
    const row = table.rows ? table.rows[item] : item;
    for (let at = table.starts[row]; at < table.starts[row + 1]; at++) counts[table.held[at]]++;
  }
  return counts;
}

function markTraits(table, items) {
  const totals = table.totals ??= countMarks(table, data.units.keys());
  const [inside, size, having, lacking] = [countMarks(table, items), items.length, [], []];
  const add = (list, at, prefix, merit, found) => {
    const strength = found.strength * table.merits[at] * merit;
    if (strength <= limits.least_strength) return;
    list.push({ ...found, strength, fact: prefix + table.facts[at], subjects: table.subjects[at] });
  };
  totals.forEach((total, at) => {
    if (inside[at]) add(having, at, "", 1, contrast(inside[at], size, total));
    if (table.namesAbsences && total > itemCount / 2) {
      const found = contrast(size - inside[at], size, itemCount - total);
      add(lacking, at, "without ", limits.absence_merit, found);
    }
  });
  return [having, lacking].flatMap((traits) => strongest(traits, limits.most_marks));
}

/** Sorted, without the gaps. */
function known(values) {
  const ordered = values.sort();
  return ordered.subarray(0, ordered.findLastIndex((value) => !Number.isNaN(value)) + 1);
}

/** How many of the sorted values are under the limit or, with `orEqual`, up to it. */
function countBelow(ordered, limit, orEqual) {
  let [low, high] = [0, ordered.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ordered[middle] < limit || (orEqual && ordered[middle] === limit)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A quantile, rounded outwards to what the column's spread merits. `sign` is -1 for a high end. */
function rangeEnd(own, level, sign, digits) {
  if (level === null) return -sign * Infinity;
  const [exact, scale] = [own[roundedToEven(level * (own.length - 1))], Number(`1e${digits}`)];
  const rounded = own.constructor.of(sign * Math.floor(sign * exact * scale + 1e-6) / scale)[0];
  return Number.isFinite(rounded) ? rounded : exact;
}

function rangeWording(column, { low, high, below, total }) {
  const [name, from, to] = [column.name, ...[low, high].map((end) => written(column.exact(end)))];
  if (low === high) return { fact: `${name} = ${from}` };
  if (high === Infinity) return { fact: `high ${name}`, detail: `${from} or more` };
  if (low === -Infinity) return { fact: `low ${name}`, detail: `up to ${to}` };
  const above = column.ordered.length - below - total;
  const word = 4 * below < above ? "low" : 4 * above < below ? "high" : "middle";
  return { fact: `${word} ${name}`, detail: `${from} to ${to}` };
}

function bestRange(column, digits, items) {
  const ordered = column.ordered ??= known(column.values.slice());
  const own = known(column.values.constructor.from(items, (item) => column.values[item]));
  if (!own.length) return [];
  const ranges = data.facts.ranges.map(([from, to]) => {
    const isValue = from === to;
    const low = rangeEnd(own, from, 1, isValue ? NaN : digits);
    const high = rangeEnd(own, to, -1, isValue ? NaN : digits);
    const inside = countBelow(own, high, true) - countBelow(own, low, false);
    const below = countBelow(ordered, low, false);
    const total = countBelow(ordered, high, true) - below;
    const found = contrast(inside, items.length, total);
    if (from !== null && to !== null) {
      found.strength *= inside < limits.fewest_in_range ? 0 : isValue ? 1 : limits.two_ends_merit;
    }
    return { ...found, low, high, below, total };
  });
  const best = ranges.reduce((best, range) => range.strength > best.strength ? range : best);
  return [{ ...best, ...rangeWording(column, best), subjects: [column.name] }];
}

function amountTraits(table, items) {
  const found = table.columns.flatMap((column, at) =>
    bestRange(data.columns[column], table.digits[at], items)
  );
  return strongest(found, limits.most_amounts);
}

function traitText({ fact, detail, share, others }) {
  return `${fact} (${detail ? `${detail}: ` : ""}${percent(share)} against ${percent(others)})`;
}

/** The strongest first, without those that say again what an earlier one says. */
export function traitsOf(items) {
  const found = data.facts.tables.flatMap((table) =>
    table.facts ? markTraits(table, items) : amountTraits(table, items)
  );
  const isWithin = (a, b) => a.subjects.every((subject) => b.subjects.includes(subject));
  const traits = [];
  for (const trait of found.sort((a, b) => b.strength - a.strength)) {
    if (!traits.some((other) => isWithin(other, trait) || isWithin(trait, other))) {
      traits.push(trait);
    }
  }
  return traits.slice(0, limits.most_traits).map(traitText);
}
