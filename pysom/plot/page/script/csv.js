// The download. Its cells follow the rule of files/writing.py, so that users' text stays text.
import { wordColumns } from "./contents.js";
import { filledColumns, isRest, nameOf } from "./data.js";
import { data } from "./packed.js";

const NUMBER = /^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$/;
const FORMULA = /^([\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/;

function csvCell(value) {
  if (typeof value !== "string") return Number.isNaN(value) ? "" : String(value);
  // A spreadsheet runs text that starts like a formula, unless an apostrophe leads it.
  const text = FORMULA.test(value) && !NUMBER.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

function groupName(groups, item) {
  const group = groups.ofItems[item];
  return groups === data.class && isRest(groups, group) ? "" : groups.names[group];
}

/** [name, function of an item]: those of the commands' table, and then the user's own. */
function downloadColumns() {
  const ifPlaced = (valueOf) => (item) => data.numbers[item] < 0 ? NaN : valueOf(item);
  const columns = new Map(
    Object.entries({
      [data.links ? "vertex" : "name"]: nameOf,
      unit: ifPlaced((item) => data.units[item]),
      cluster: ifPlaced((item) => data.numbers[item]),
      score: data.scores && ((item) => Math.round(data.scores[item] * 1e4) / 1e4),
      cluster_name: ifPlaced((item) => groupName(data.cluster, item)),
    }).filter(([, valueOf]) => valueOf),
  );
  const own = filledColumns
    .map(({ name, values, exact }) => ({ name, cellOf: (item) => exact(values[item]) }))
    .concat(wordColumns);
  if (data.class && !own.some(({ name }) => name === data.class.title)) {
    own.unshift({ name: data.class.title, cellOf: (item) => groupName(data.class, item) });
  }
  for (let { name, cellOf } of own) {
    while (columns.has(name)) name = `original_${name}`;
    columns.set(name, cellOf);
  }
  return [...columns];
}

export function download(items) {
  const columns = downloadColumns();
  const header = columns.map(([name]) => csvCell(name)).join(",");
  const rows = Array.from(
    items,
    (item) => columns.map(([, valueOf]) => csvCell(valueOf(item))).join(","),
  );
  const link = document.createElement("a");
  link.href = URL.createObjectURL(
    new Blob([[header].concat(rows).join("\n"), "\n"], { type: "text/csv" }),
  );
  link.download = "selection.csv";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
