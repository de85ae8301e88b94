// The panel when nothing is chosen: the clusters, the unusual items, or everything.
import { isRest, ranked, reasons } from "./data.js";
import { data } from "./packed.js";
import { button, counted, element, figure, note, singular, whole } from "./dom.js";
import { groupLink, itemTable, pagedTable } from "./lists.js";
import { membersSection } from "./selection.js";
import { state, update } from "./state.js";

export const clusterCount = data.cluster.names.length - Number(data.cluster.hasRest);

function clusterRow(cluster) {
  const isNew = (text) => !data.cluster.names[cluster].split(/[,:] /).includes(text);
  const examples = data.links ? data.cluster.examples[cluster] ?? [] : [];
  const traits = (examples.length ? examples : data.cluster.traits[cluster] ?? []).filter(isNew);
  return element(
    "tr",
    element("td.figure", isRest(data.cluster, cluster) ? "" : String(cluster)),
    element(
      "td",
      groupLink("cluster", cluster),
      element("p.note.traits-line", traits.slice(0, 6).join("; ")),
    ),
    element("td.figure", whole(data.cluster.sizes[cluster])),
  );
}

const clustersTab = () => ({
  items: ranked,
  parts: [
    element("h2", counted(clusterCount, "cluster", "clusters")),
    note(
      `Each cell of the map is a unit, which holds similar ${data.noun}. Zoom in to see each ${singular} as a dot. `,
      "Click a unit or a cluster to open it, and Shift-click to add units.",
    ),
    pagedTable("clusters", [...data.cluster.names.keys()], clusterRow, { first: 100 }),
  ],
});

function unusualTab() {
  const items = [...reasons.keys()];
  const figureOf = (item) => figure(data.scores[item]);
  return {
    items,
    parts: [
      element("h2", `The ${whole(items.length)} most unusual`),
      note("The lower its score, the less it resembles the others."),
      itemTable("unusual", items, { figureOf, noteOf: (item) => reasons.get(item) }),
    ],
  };
}

const everythingTab = () => ({
  items: ranked,
  parts: [element("h2", counted(ranked.length)), membersSection(ranked)],
});

const TABS = [
  { key: "clusters", label: "Clusters", view: clustersTab },
  data.scores && { key: "unusual", label: "Most unusual", view: unusualTab },
  { key: "all", label: `All ${data.noun}`, view: everythingTab },
].filter(Boolean);

export function overviewView() {
  const current = TABS.find((tab) => tab.key === state.tab) ?? TABS[0];
  const buttons = TABS.map((tab) => {
    const made = button("", () => update({ tab: tab.key }), tab.label);
    made.setAttribute("aria-pressed", String(tab === current));
    return made;
  });
  const { items, parts } = current.view();
  return { items, parts: [element("div.tabs", buttons), parts] };
}
