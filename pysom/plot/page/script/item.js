// The panel for one item. Like every view, it gives its `parts` and the `items` to download.
import {
  isRest,
  itemCount,
  membersOf,
  nameOf,
  placeInUnit,
  reasons,
  unusualFirst,
} from "./data.js";
import { data } from "./packed.js";
import { button, counted, element, figure, note, singular, whole } from "./dom.js";
import { groupLink, itemTable } from "./lists.js";
import { degreeOf, relatedTo } from "./relations.js";
import { NO_FILTER, visit } from "./state.js";
import { treeElement } from "./tree.js";
import { valuesSection } from "./values.js";

const ROWS_AROUND = 4;

function facts(item) {
  const fact = (name, ...value) => element("tr", element("td.group", name), element("td", value));
  const [unit, cluster] = [data.units[item], data.cluster.ofItems[item]];
  const number = `${data.numbers[item]}${isRest(data.cluster, cluster) ? ", one of the" : ""} `;
  const rank = data.scores && unusualFirst.indexOf(item) + 1;
  return element(
    "table.facts",
    fact("Cluster", number, groupLink("cluster", cluster, NO_FILTER)),
    data.class && fact("Class", groupLink("class", data.class.ofItems[item], NO_FILTER)),
    fact("Unit", button("link", () => visit({ item: null, units: [unit] }), String(unit))),
    data.scores && fact(
      "Score",
      figure(data.scores[item], 4),
      element(
        "span.note",
        ` · number ${whole(rank)} of ${whole(itemCount)}, from the most unusual`,
      ),
    ),
  );
}

function relatedSection(item, related) {
  const items = [...related.keys()];
  const figureOf = (other) => figure(related.get(other));
  if (data.neighbours) {
    return [
      element("h3", counted(degreeOf(item), "neighbour", "neighbours")),
      items.length < degreeOf(item) &&
      note(`To keep the page small it has the ${whole(items.length)} strongest.`),
      itemTable("related", items, { figureOf: data.neighbours.weights && figureOf, first: 12 }),
    ];
  }
  return items.length > 0 && [
    element("h3", "Look-alikes, and how far they are"),
    itemTable("related", items, { figureOf }),
  ];
}

export function itemView(item) {
  const [related, unit] = [relatedTo(item), data.units[item]];
  const paging = {
    start: Math.max(placeInUnit[item] - ROWS_AROUND, 0),
    first: 2 * ROWS_AROUND + 1,
  };
  return {
    items: [item, ...related.keys()],
    parts: [
      element(
        "h2",
        data.names ? nameOf(item) : `${singular[0].toUpperCase()}${singular.slice(1)} ${item}`,
      ),
      facts(item),
      Boolean(reasons.get(item)) &&
      [element("h3", "What sets it apart"), element("p.reasons", reasons.get(item))],
      relatedSection(item, related),
      data.trees && [element("h3", "Tree"), treeElement(item)],
      valuesSection(item),
      element("h3", `Its unit: ${counted(membersOf(unit).length)}`),
      itemTable("members", membersOf(unit), paging),
    ],
  };
}
