// The download. Its cells follow the rule of files/writing.py, so that users' text stays text.
import { isRest, nameOf } from "./data.js";
import { data } from "./packed.js";

const NUMBER = /^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$/;
const FORMULA = /^([\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/;

function csvCell(value) {
  if (typeof value !== "string") return String(value);
  // A spreadsheet runs text that starts like a formula, unless an apostrophe leads it.
  const text = FORMULA.test(value) && !NUMBER.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

function groupName(groups, item) {
  const group = groups.ofItems[item];
  return groups === data.class && isRest(groups, group) ? "" : groups.names[group];
}

export function download(items) {
  const columns = Object.entries({
    [data.links ? "vertex" : "name"]: nameOf,
    unit: (item) => data.units[item],
    cluster: (item) => data.numbers[item],
    score: data.scores && ((item) => Math.round(data.scores[item] * 1e4) / 1e4),
    class: data.class && ((item) => groupName(data.class, item)),
    cluster_name: (item) => groupName(data.cluster, item),
  }).filter(([, valueOf]) => valueOf);
  const header = columns.map(([name]) => name).join(",");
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
