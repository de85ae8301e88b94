// A row's values, or a vertex's attributes.
import { filledColumns } from "./data.js";
import { data } from "./packed.js";
import { button, clamp, element, gauge, note, whole, wideCell } from "./dom.js";
import { pagedTable } from "./lists.js";
import { update } from "./state.js";

const FULL_BAR = 3; // standard deviations

function momentsOf(column) {
  if (!column.moments) {
    const known = column.values.filter(Number.isFinite);
    const mean = known.reduce((sum, value) => sum + value, 0) / known.length;
    const variance = known.reduce((sum, value) => sum + (value - mean) ** 2, 0) / known.length;
    column.moments = { mean, deviation: Math.sqrt(variance) || 1 };
  }
  return column.moments;
}

function valueRow(column, value) {
  if (!column.ofUnits) {
    return element("tr", element("td.group", column.name), wideCell("td", 2, value));
  }
  const { mean, deviation } = momentsOf(column);
  const offset = clamp((value - mean) / deviation / FULL_BAR, -1, 1) / 2;
  const colourByIt = () => update({ colour: "column", column: data.columns.indexOf(column) });
  return element(
    "tr",
    element("td", button("link", colourByIt, column.name)),
    Number.isNaN(offset) ? element("td") : gauge(0.5, 0.5 + offset, null),
    element("td.figure", Number.isNaN(value) ? "missing" : String(column.exact(value))),
  );
}

export function valuesSection(item) {
  if (!filledColumns.length) return null;
  const leftOut = data.columnsLeftOut;
  return [
    element("h3", data.links ? "Attributes" : "Values"),
    filledColumns.some((column) => column.ofUnits) &&
    note(
      "A bar shows how far a value is from its column's mean. Click a column to colour the map.",
    ),
    pagedTable("values", filledColumns, (column) => valueRow(column, column.values[item]), {
      first: 40,
    }),
    leftOut > 0 &&
    note(`${whole(leftOut)} columns that vary less are left out, to keep the page small.`),
  ];
}
