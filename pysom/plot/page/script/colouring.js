// The ways to colour the map. Each has `ofUnit` and, where items have their own colours, `ofItem`.
import { hits, membersOf } from "./data.js";
import { data } from "./packed.js";
import { clamp, counted, figure, plural, shortened } from "./dom.js";
import { state, watch } from "./state.js";

const EMPTY_COLOUR = "#f3f4f5";
// A column's scale leaves out this share of the units at each end, or one stray would flatten it.
const TAIL = 0.02;
const TINT = 0.3;

export const MODES = [
  { key: "cluster", label: "Cluster", isOffered: true },
  {
    key: "class",
    label: data.class && shortened(data.class.title.replace(/^class$/, "Class"), 20),
    isOffered: Boolean(data.class),
  },
  { key: "unusual", label: "Unusual", isOffered: Boolean(data.scores) },
  { key: "hits", label: "Hits", isOffered: true },
  { key: "distances", label: "U-matrix", isOffered: true },
].filter((mode) => mode.isOffered);

function tinted(colour) {
  const channels = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return `rgb(${channels.map((value) => Math.round(255 - TINT * (255 - value)))})`;
}

function byGroups(key) {
  const groups = data[key];
  const tints = groups.colours.map(tinted);
  return {
    key,
    groups,
    ofUnit: (unit) => tints[groups.ofUnits[unit]] ?? EMPTY_COLOUR,
    ofItem: (item) => groups.colours[groups.ofItems[item]],
  };
}

function byValues(
  key,
  values,
  meaning,
  { ramp = key, ofItems = null, tail = 0, scale = (value) => value } = {},
) {
  const known = Float64Array.from(values).filter(Number.isFinite).sort();
  const isUsual = (value, unit) => Number.isFinite(value) && (key === "hits" || !data.isWild[unit]);
  const usual = Float64Array.from(values).filter(isUsual).sort();
  const skipped = Math.floor(tail * usual.length);
  let [least, most] = [usual[skipped] ?? 0, usual.at(-1 - skipped) ?? 0];
  if (least === most) [least, most] = [known[0] ?? 0, known.at(-1) ?? 0];
  if (ramp === "values" && least < -most / 4 && most > -least / 4) {
    most = Math.max(most, -least);
    [least, ramp] = [-most, "signed"];
  }
  const colours = data.ramps[ramp];
  const shadeOf = (value) => {
    const share = clamp((scale(value) - scale(least)) / (scale(most) - scale(least) || 1), 0, 1);
    return colours[Math.round(share * (colours.length - 1))] ?? EMPTY_COLOUR;
  };
  return {
    key,
    values,
    colours,
    meaning,
    ends: [
      (least > known[0] ? "≤ " : "") + figure(least),
      (most < known.at(-1) ? "≥ " : "") + figure(most),
    ],
    ofUnit: (unit) => shadeOf(values[unit]),
    ofItem: ofItems && ((item) => shadeOf(ofItems[item])),
  };
}

function chosenColouring() {
  const column = data.columns[state.column];
  if (state.colour === "column" && column?.ofUnits) {
    const options = { ramp: "values", ofItems: column.values, tail: TAIL };
    return byValues("column", column.ofUnits, `${column.name}: a unit's mean`, options);
  }
  if (state.colour === "unusual" && data.scores) {
    const { scores } = data;
    const lower = (least, item) => scores[item] < least ? scores[item] : least;
    const lowest = Array.from(hits, (_, unit) => membersOf(unit).reduce(lower, Infinity))
      .map((score, unit) => hits[unit] ? score : NaN);
    const meaning = "a unit's lowest score; darker is more unusual";
    return byValues("unusual", lowest, meaning, { ofItems: scores, tail: TAIL });
  }
  if (state.colour === "hits") {
    const counts = Array.from(hits, (count) => count || NaN);
    return byValues("hits", counts, `${plural} in a unit, on a log scale`, { scale: Math.log });
  }
  if (state.colour === "distances") {
    const meaning = "distance to neighbouring units; dark ridges part clusters";
    return byValues("distances", data.distances, meaning);
  }
  return byGroups(state.colour === "class" && data.class ? "class" : "cluster");
}

export const COLOUR_FIELDS = ["colour", "column"];
export let colouring;
watch(COLOUR_FIELDS, () => colouring = chosenColouring());

/** A group's colour if the map shows it, or null: on one screen, a colour has one meaning. */
export const colourOf = (key, group) => colouring.key === key ? data[key].colours[group] : null;

export function unitSummary(unit) {
  const parts = [counted(hits[unit])];
  if (hits[unit]) parts.push(data.cluster.names[data.cluster.ofUnits[unit]]);
  if (hits[unit] && colouring.key === "class") {
    parts.push(`mostly ${data.class.title} = ${data.class.names[data.class.ofUnits[unit]]}`);
  }
  if (colouring.key !== "hits" && Number.isFinite(colouring.values?.[unit])) {
    parts.push(figure(colouring.values[unit]));
  }
  return parts.join(" · ");
}
