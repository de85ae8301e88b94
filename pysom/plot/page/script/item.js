// The panel for one item.
import { memberTable } from "./chosen.js";
import { readableText } from "./contents.js";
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
import { documentSection } from "./document.js";
import { button, counted, element, figure, note, singular, whole } from "./dom.js";
import { groupLink, itemTable } from "./lists.js";
import { degreeOf, relatedTo } from "./relations.js";
import { NO_SELECTION, visit } from "./state.js";
import { valuesSection } from "./values.js";

const ROWS_AROUND = 4;

function facts(item) {
  const fact = (name, ...value) => element("tr", element("td.group", name), element("td", value));
  const [unit, cluster] = [data.units[item], data.cluster.ofItems[item]];
  const number = `${data.numbers[item]}${isRest(data.cluster, cluster) ? ", one of the" : ""} `;
  const rank = data.scores && unusualFirst.indexOf(item) + 1;
  return element(
    "table.facts",
    fact("Cluster", number, groupLink("cluster", cluster, NO_SELECTION)),
    data.class &&
      fact(data.class.title, groupLink("class", data.class.ofItems[item], NO_SELECTION)),
    fact(
      "Unit",
      button("link", () => visit({ ...NO_SELECTION, item: null, units: [unit] }), String(unit)),
    ),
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
      itemTable("related", items, {
        figure: data.neighbours.weights && ["weight", figureOf],
        first: 12,
      }),
    ];
  }
  return items.length > 0 && [
    element("h3", "Look-alikes"),
    memberTable("related", items, { figure: ["distance", figureOf] }),
  ];
}

export function itemView(item) {
  const [related, unit] = [relatedTo(item), data.units[item]];
  const paging = {
    start: Math.max(placeInUnit[item] - ROWS_AROUND, 0),
    first: 2 * ROWS_AROUND + 1,
  };
  const isReadable = Boolean(readableText(item));
  const title = `${singular[0].toUpperCase()}${singular.slice(1)} ${nameOf(item)}`;
  return [
    element("h2", /^\d+$/.test(nameOf(item)) ? title : nameOf(item)),
    isReadable && documentSection(item),
    facts(item),
    Boolean(reasons.get(item)) &&
    [element("h3", "What sets it apart"), element("p.reasons", reasons.get(item))],
    data.trees && !isReadable && [element("h3", "Tree"), documentSection(item)],
    valuesSection(item),
    relatedSection(item, related),
    element("h3", `Its unit: ${counted(membersOf(unit).length)}`),
    itemTable("members", membersOf(unit), paging),
  ];
}
