// The lists of the panel. They are tables, so that a copied row keeps its cells apart.
import { colouring, colourOf } from "./colouring.js";
import { nameOf } from "./data.js";
import { data } from "./packed.js";
import { button, element, gauge, swatch, whole, wideCell } from "./dom.js";
import { percent } from "./figures.js";
import { state, visit } from "./state.js";

const PAGE_ROWS = 50;
const SHARE_ROWS = 6;

/** A table that shows some rows, from `start`, and grows on request. */
export function pagedTable(
  kind,
  entries,
  makeRow,
  { start = 0, first = PAGE_ROWS, head = null } = {},
) {
  const body = element("tbody");
  const rows = (from, to) => Array.from(entries.slice(from, to)).flatMap((entry) => makeRow(entry));
  let [from, to] = [start, start + first];
  const refresh = () => {
    [earlier.hidden, later.hidden] = [from === 0, to >= entries.length];
    earlier.textContent = `Show earlier (${whole(from)} above)`;
    later.textContent = `Show more (${whole(Math.max(entries.length - to, 0))} left)`;
  };
  const earlier = button("link.more", () => {
    const next = Math.max(from - PAGE_ROWS, 0);
    body.prepend(...rows(next, from));
    from = next;
    refresh();
  });
  const later = button("link.more", () => {
    const next = to + Math.max(PAGE_ROWS, to - from);
    body.append(...rows(to, next));
    to = next;
    refresh();
  });
  body.append(...rows(from, to));
  refresh();
  return element(
    `div.${kind}`,
    earlier,
    element("table", head && element("thead", element("tr", head)), body),
    later,
  );
}

export const itemLink = (item) => button("link.name", () => visit({ item }), nameOf(item));

/** With `alone`, the group replaces the selection; without, it narrows it. */
export function groupLink(key, group, alone = {}) {
  const open = () => visit({ item: null, ...alone, [key]: [group] });
  return button("link", open, swatch(colourOf(key, group)), data[key].names[group]);
}

/** Each row has the item's name and its class or cluster. `figure` is a heading and a function. */
export function itemTable(
  kind,
  items,
  { figure = null, noteOf = null, start = 0, first = PAGE_ROWS } = {},
) {
  const key = data.class && colouring.key !== "cluster" ? "class" : "cluster";
  const { title, names, ofItems } = data[key];
  const head = [element("th"), element("th", title), figure && element("th.figure", figure[0])];
  return pagedTable(kind, items, (item) => {
    const group = ofItems[item];
    const tag = element("td.group.tag", swatch(colourOf(key, group)), names[group]);
    tag.title = names[group];
    const value = figure && element("td.figure", figure[1](item));
    const row = element("tr", element("td", itemLink(item)), tag, value);
    const remark = noteOf?.(item);
    if (item === state.item) row.setAttribute("aria-current", "true");
    if (!remark) return row;
    row.classList.add("noted");
    return [row, element("tr", wideCell("td.note", 3, remark))];
  }, { start, first, head });
}

/** [group, count] for the groups that the items are in, the commonest first. */
export function groupCounts(groups, items) {
  const counts = new Map();
  for (const item of items) {
    counts.set(groups.ofItems[item], (counts.get(groups.ofItems[item]) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
}

export function shareTable(key, counts, alone = {}) {
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  return pagedTable(`shares.of-${key}`, counts, ([group, count]) =>
    element(
      "tr",
      element("td", groupLink(key, group, alone)),
      gauge(0, count / total, colourOf(key, group)),
      element("td.figure", whole(count)),
      element("td.figure", percent(count / total)),
    ), { first: SHARE_ROWS });
}
