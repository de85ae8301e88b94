// The panel for the selection, however it was made.
import { hasContents, readableText } from "./contents.js";
import { groupings, isRest, itemCount, nameOf } from "./data.js";
import { documentSection } from "./document.js";
import { button, counted, element, note, plural, shortened, whole } from "./dom.js";
import { percent } from "./figures.js";
import { groupCounts, groupLink, itemLink, itemTable, shareTable } from "./lists.js";
import { data } from "./packed.js";
import { degreeOf, forEachEdge } from "./relations.js";
import { folded, search, snippetOf } from "./search.js";
import { selection } from "./selection.js";
import { NO_SELECTION, state, update } from "./state.js";
import { areFactsCut, traitsOf } from "./traits.js";
import { areDocumentsCut } from "./tree.js";

const MOST_GROUPS_FOUND = 5;
const FIRST_MEMBERS = 12;
const PREVIEW = 110; // characters of a text, under its name

/** What the selection is made of, each part with the field of the state that holds it. */
export function criteria() {
  const { units, query } = state;
  const either = (key) => state[key].map((group) => data[key].names[group]).join(" or ");
  const clusters = state.cluster.length > 1 ? `Clusters ${state.cluster.join(", ")}` : "";
  return [
    state.cluster.length && ["cluster", clusters || either("cluster")],
    state.class.length && ["class", `${data.class.title} = ${either("class")}`],
    units.length && ["units", units.length > 1 ? `${whole(units.length)} units` : `Unit ${units}`],
    selection.isSearch && ["query", `search: ${query}`],
  ].filter(Boolean);
}

export function memberTable(kind, items, options = {}) {
  const preview = (item) => shortened(readableText(item) ?? "", PREVIEW);
  return itemTable(kind, items, {
    figure: data.neighbours && ["edges", (item) => whole(degreeOf(item))],
    noteOf: selection.isSearch && state.inside ? (item) => snippetOf(item, state.query) : preview,
    ...options,
  });
}

export function membersSection(items, options = {}) {
  const usual = data.links ? "best connected" : "most typical";
  const order = data.ranks
    ? `, the ${selection.isUnusualFirst ? "most unusual" : usual} first`
    : "";
  return [element("h3", `Members${order}`), memberTable("members", items, options)];
}

/** The commonest tree of the commonest class; of equals, the most typical. */
function typicalDocument(items) {
  if (!data.trees || selection.isUnusualFirst) return null;
  const groups = data.class ?? data.cluster;
  const counts = groupCounts(groups, items);
  const [commonest] = counts.find(([group]) => !isRest(groups, group)) ?? counts[0];
  const candidates = items.filter((item) => groups.ofItems[item] === commonest);
  const copies = new Map(groupCounts({ ofItems: data.trees.roots }, candidates));
  const copiesOf = (item) => copies.get(data.trees.roots[item]);
  const typical = candidates.reduce((best, item) => copiesOf(item) > copiesOf(best) ? item : best);
  return [
    element("h3", "A typical one"),
    element("p.typical", itemLink(typical)),
    documentSection(typical),
  ];
}

/** The clusters that the items' edges lead to, outside the selection. */
function ties(items) {
  if (!data.neighbours) return null;
  const ends = [];
  for (const item of items) forEachEdge(item, (end) => selection.flags[end] || ends.push(end));
  const isPartial = items.some((item) => data.neighbours.leftOut[item]);
  return ends.length > 0 && [
    element("h3", `Edges that leave, by cluster${isPartial ? ", of those on this page" : ""}`),
    shareTable("cluster", groupCounts(data.cluster, ends), NO_SELECTION),
  ];
}

/** `cluster` is the number of the cluster that the items are, if they are one. */
function traitsSection(items, cluster) {
  if (items.length === itemCount) return null;
  const traits = data.facts ? traitsOf(items) : data.cluster.traits[cluster] ?? [];
  return Boolean(data.facts || traits.length) && [
    element("h3", `What sets them apart from the other ${plural}`),
    traits.length
      ? element("ul.traits", traits.map((trait) => element("li", trait)))
      : note("Nothing, beyond what chance would give."),
    areFactsCut && note("To keep the page small, not every column or word is looked at."),
  ];
}

function examplesSection(items, cluster) {
  const named = (data.cluster.examples[cluster] ?? [])
    .map((name) => items.find((item) => nameOf(item) === name))
    .filter((item) => item >= 0);
  return named.length > 0 && [
    element("h3", "Examples"),
    element("p", named.map((item, at) => [at > 0 && ", ", itemLink(item)])),
  ];
}

function makeUp(items) {
  return groupings.toReversed().filter((key) => state[key].length !== 1).map((key) => [
    element("h3", key === "class" ? data.class.title : "Clusters"),
    shareTable(key, groupCounts(data[key], items)),
  ]);
}

/** Clusters and classes whose names have the query. */
function groupsFound() {
  const query = folded(state.query.trim());
  const link = (key, group) =>
    element("p", element("span.note", `${data[key].title} `), groupLink(key, group, NO_SELECTION));
  const links = groupings.flatMap((key) =>
    [...data[key].names.keys()]
      .filter((group) => folded(data[key].names[group]).includes(query))
      .slice(0, MOST_GROUPS_FOUND)
      .map((group) => link(key, group))
  );
  return links.length > 0 && [element("h3", "Groups of that name"), links];
}

function searchLimits() {
  if (!hasContents) return "This page has only names to search.";
  if (!state.inside) return null;
  if (data.trees?.lacksText && !data.texts) {
    return "The documents' text is not on this page, so only their tags are searched. " +
      "Read them with their text to search it.";
  }
  return areDocumentsCut &&
    "This page has only the start of large documents, and searches only that.";
}

/** Ways on from a selection that may have left out what the user was after. */
function offers() {
  const { items, isSearch, isFiltered, foundElsewhere } = selection;
  const offer = (text, changes) => element("p", button("link", () => update(changes), text));
  const { query, inside, units } = state;
  const otherwise = isSearch && hasContents && !items.length &&
    search(query, !inside, [...data.units.keys()]).length;
  const onUnits = isFiltered && !isSearch && units.length &&
    data.units.filter((unit) => units.includes(unit)).length - items.length;
  const where = inside ? "by name" : "in the contents";
  return [
    foundElsewhere > 0 &&
    offer(`${whole(foundElsewhere)} more found elsewhere`, { ...NO_SELECTION, query }),
    onUnits > 0 &&
    offer(`${whole(onUnits)} more there, of other groups`, { ...NO_SELECTION, units }),
    otherwise > 0 && offer(`${whole(otherwise)} found ${where}`, { inside: !inside }),
    isSearch && Boolean(searchLimits()) && note(searchLimits()),
  ];
}

export function selectionView() {
  const [{ items, isSearch }, parts] = [selection, criteria()];
  const isOne = parts.length === 1 && !isSearch;
  const cluster = isOne && state.cluster.length === 1 ? state.cluster[0] : null;
  const stability = data.cluster.stabilities[cluster] ?? null;
  const facts = [
    cluster !== null && !isRest(data.cluster, cluster) && `Cluster ${cluster}`,
    isOne && counted(items.length),
    items.length && `${percent(items.length / itemCount)} of all`,
    stability !== null && `stability ${stability}${data.cluster.areWeak[cluster] ? ", weak" : ""}`,
  ];
  return [
    element("h2", isOne ? parts[0][1] : counted(items.length) + (isSearch ? " found" : "")),
    note(facts.filter(Boolean).join(" · ")),
    offers(),
    items.length > 0 && [
      isSearch && memberTable("results", items, { first: FIRST_MEMBERS / 2 }),
      traitsSection(items, cluster),
      data.links && examplesSection(items, cluster),
      makeUp(items),
      ties(items),
      !isSearch && [membersSection(items, { first: FIRST_MEMBERS }), typicalDocument(items)],
    ],
    isSearch && groupsFound(),
  ];
}
