// The panel when nothing is chosen: the clusters, the unusual items, or everything.
import { membersSection } from "./chosen.js";
import { colourOf } from "./colouring.js";
import { isRest, reasons } from "./data.js";
import { button, counted, element, figure, note, plural, singular, whole } from "./dom.js";
import { percent } from "./figures.js";
import { groupCounts, groupLink, itemTable, pagedTable } from "./lists.js";
import { data } from "./packed.js";
import { selection } from "./selection.js";
import { state, update } from "./state.js";

const countOf = (groups) => groups.names.length - Number(groups.hasRest);
export const clusterCount = countOf(data.cluster);
export const classCount = data.class && countOf(data.class);
// Of two classes, the share of the rarer says more than which is the commoner.
const rarerClass = classCount === 2 ? Number(data.class.sizes[1] <= data.class.sizes[0]) : null;

function classMix(items) {
  if (!items.length) return element("td");
  const counts = groupCounts(data.class, items);
  const shown = rarerClass ?? counts[0][0];
  const share = percent((new Map(counts).get(shown) ?? 0) / items.length);
  const parts = counts.sort((a, b) => a[0] - b[0]).map(([group, count]) => {
    const part = element("span");
    Object.assign(part.style, { flex: count, background: colourOf("class", group) });
    return part;
  });
  return element(
    "td.mix.note",
    rarerClass === null ? `${data.class.names[shown]} (${share})` : share,
    Boolean(colourOf("class", shown)) && element("span.stack", parts),
  );
}

function clusterRow(cluster, items) {
  const examples = data.links ? data.cluster.examples[cluster] ?? [] : [];
  const traits = examples.length ? examples : data.cluster.traits[cluster] ?? [];
  return element(
    "tr",
    element("td.figure", isRest(data.cluster, cluster) ? "" : String(cluster)),
    element(
      "td",
      groupLink("cluster", cluster),
      data.cluster.areWeak[cluster] && element("span.note", " weak"),
      element("p.note.traits-line", traits.slice(0, 6).join("; ")),
    ),
    data.class && classMix(items),
    element("td.figure", whole(items.length)),
  );
}

function clustersTab() {
  const members = data.cluster.names.map(() => []);
  data.cluster.ofItems.forEach((cluster, item) => members[cluster].push(item));
  const rarer = rarerClass === null ? "" : ` = ${data.class.names[rarerClass]}`;
  const head = [
    element("th"),
    element("th"),
    data.class && element("th", data.class.title + rarer),
    element("th.figure", "size"),
  ];
  const makeRow = (cluster) => clusterRow(cluster, members[cluster]);
  return [
    element("h2", counted(clusterCount, "cluster", "clusters")),
    note(
      `Each cell of the map is a unit, which holds similar ${plural}. `,
      `Zoom in to see each ${singular} as a dot. Click a unit, a cluster or the legend to see `,
      "what sets it apart, and Shift-click to add units.",
    ),
    pagedTable("clusters", [...members.keys()], makeRow, { first: 100, head }),
  ];
}

const unusualTab = () => [
  element("h2", `The ${whole(reasons.size)} most unusual`),
  note("The lower its score, the less it resembles the others."),
  itemTable("unusual", [...reasons.keys()], {
    figure: ["score", (item) => figure(data.scores[item])],
    noteOf: (item) => reasons.get(item),
  }),
];

const everythingTab = () => [
  element("h2", counted(selection.items.length)),
  membersSection(selection.items),
];

const TABS = [
  { key: "clusters", label: "Clusters", view: clustersTab },
  data.scores && { key: "unusual", label: "Most unusual", view: unusualTab },
  { key: "all", label: `All ${plural}`, view: everythingTab },
].filter(Boolean);

export function overviewView() {
  const current = TABS.find((tab) => tab.key === state.tab) ?? TABS[0];
  const buttons = TABS.map((tab) => {
    const made = button("", () => update({ tab: tab.key }), tab.label);
    made.setAttribute("aria-pressed", String(tab === current));
    return made;
  });
  return [element("div.tabs", buttons), current.view()];
}
