// The panel for some items: those of the open units, or those that pass the filter.
import { groupings, isRest, membersOf, nameOf } from "./data.js";
import { data } from "./packed.js";
import { button, counted, element, note, whole } from "./dom.js";
import { passing } from "./filter.js";
import { groupCounts, groupLink, itemLink, itemTable, shareTable } from "./lists.js";
import { degreeOf, forEachEdge } from "./relations.js";
import { folded, hasContents } from "./search.js";
import { NO_FILTER, state, update } from "./state.js";
import { areTreesCut, treeElement } from "./tree.js";

const HEADINGS = { cluster: "Clusters", class: "Classes" };
const MOST_GROUPS_FOUND = 5;

function makeUp(items, keys) {
  return items.length > 0 &&
    keys.map((
      key,
    ) => [element("h3", HEADINGS[key]), shareTable(key, groupCounts(data[key], items))]);
}

export function membersSection(items, options = {}) {
  const order = data.links
    ? ", the best connected first"
    : data.ranks
    ? ", the most typical first"
    : "";
  return items.length > 0 && [
    element("h3", `Members${order}`),
    itemTable("members", items, {
      figureOf: data.neighbours && ((item) => whole(degreeOf(item))),
      ...options,
    }),
  ];
}

/** The commonest tree of the commonest class; of equals, the most typical. */
function typicalTree(items) {
  if (!data.trees || !items.length) return null;
  const groups = data.class ?? data.cluster;
  const counts = groupCounts(groups, items);
  const [commonest] = counts.find(([group]) => !isRest(groups, group)) ?? counts[0];
  const candidates = items.filter((item) => groups.ofItems[item] === commonest);
  const copies = new Map(groupCounts({ ofItems: data.trees.roots }, candidates));
  const copiesOf = (item) => copies.get(data.trees.roots[item]);
  const typical = candidates.reduce((best, item) => copiesOf(item) > copiesOf(best) ? item : best);
  return [
    element("h3", "Typical tree"),
    element("p.typical", itemLink(typical)),
    treeElement(typical),
  ];
}

export function unitsView(units) {
  const items = units.flatMap((unit) => [...membersOf(unit)]);
  const isFound = (item) => passing.isNarrowed && passing.flags[item] === 1;
  const found = items.filter(isFound);
  const listed = found.concat(items.filter((item) => !isFound(item)));
  return {
    items: listed,
    parts: [
      element("h2", units.length === 1 ? `Unit ${units[0]}` : `${whole(units.length)} units`),
      note(
        counted(items.length),
        passing.isNarrowed && `; the ${whole(found.length)} that match are marked`,
      ),
      makeUp(items, groupings),
      membersSection(listed, { isFound, first: data.trees ? 12 : 50 }),
      typicalTree(items),
    ],
  };
}

/** The other clusters that the items' edges lead to. */
function ties(items) {
  if (!data.neighbours) return null;
  const ends = [];
  for (const item of items) forEachEdge(item, (other) => ends.push(other));
  const counts = groupCounts(data.cluster, ends).filter(([group]) => group !== state.cluster);
  const isPartial = items.some((item) => data.neighbours.leftOut[item]);
  return counts.length > 0 && [
    element("h3", `Edges to other clusters${isPartial ? ", of those on this page" : ""}`),
    shareTable("cluster", counts, NO_FILTER),
  ];
}

function clusterSections(cluster, items) {
  const [traits, examples] = [
    data.cluster.traits[cluster] ?? [],
    data.cluster.examples[cluster] ?? [],
  ];
  const named = examples.map((name) => items.find((item) => nameOf(item) === name)).filter((item) =>
    item >= 0
  );
  return [
    traits.length > 0 &&
    [element("h3", "Traits"), element("ul.traits", traits.map((trait) => element("li", trait)))],
    named.length > 0 &&
    [
      element("h3", "Examples"),
      element("p", named.map((item, at) => [at > 0 && ", ", itemLink(item)])),
    ],
  ];
}

export function groupView() {
  const key = state.cluster === null ? "class" : "cluster";
  const [groups, group, items] = [data[key], state[key], passing.items];
  const kind = key === "class" ? "Class · " : isRest(groups, group) ? "" : `Cluster ${group} · `;
  const share = items.length < groups.sizes[group] ? `${whole(items.length)} of ` : "";
  return {
    items,
    parts: [
      element("h2", groups.names[group]),
      note(kind, share, counted(groups.sizes[group])),
      key === "cluster" && clusterSections(group, items),
      makeUp(items, groupings.filter((other) => state[other] === null)),
      key === "cluster" && ties(items),
      membersSection(items, { first: data.trees ? 12 : 50 }),
      typicalTree(items),
    ],
  };
}

/** Clusters and classes whose names or traits have the query. */
function groupsFound() {
  const query = folded(state.query.trim());
  const links = groupings.flatMap((key) =>
    [...data[key].names.keys()]
      .filter((group) =>
        folded([data[key].names[group], ...data[key].traits?.[group] ?? []].join("\n")).includes(
          query,
        )
      )
      .slice(0, MOST_GROUPS_FOUND)
      .map((group) =>
        element("p", groupLink(key, group, NO_FILTER), element("span.note", ` ${key}`))
      )
  );
  return links.length > 0 && [element("h3", "Groups that match"), links];
}

export function resultsView() {
  const { items, foundElsewhere } = passing;
  const widen = () => update({ cluster: null, class: null });
  const lookInside = () => update({ inside: true });
  return {
    items,
    parts: [
      element("h2", `${counted(items.length)} found`),
      foundElsewhere > 0 &&
      element("p", button("link", widen, `${whole(foundElsewhere)} more outside the filter`)),
      !items.length && hasContents && !state.inside &&
      element("p", button("link", lookInside, "Search their contents too")),
      state.inside && areTreesCut &&
      note("This page has only the top of large trees, and searches only that."),
      itemTable("results", items),
      groupsFound(),
    ],
  };
}
