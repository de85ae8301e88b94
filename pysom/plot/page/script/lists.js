// The lists of the panel. They are tables, so that a copied row keeps its cells apart.
import { nameOf } from "./data.js";
import { data } from "./packed.js";
import { button, element, gauge, swatch, whole } from "./dom.js";
import { NOTHING_OPEN, state, visit } from "./state.js";

const PAGE_ROWS = 50;
const SHARE_ROWS = 6;

/** A table that shows some rows, from `start`, and grows on request. */
export function pagedTable(kind, entries, makeRow, { start = 0, first = PAGE_ROWS } = {}) {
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
  return element(`div.${kind}`, earlier, element("table", body), later);
}

export const itemLink = (item) =>
  button("link.name", () => visit({ ...NOTHING_OPEN, item }), nameOf(item));

/** With `alone`, the group replaces the filters; without, it narrows them. */
export function groupLink(key, group, alone = {}) {
  const open = () => visit({ ...NOTHING_OPEN, ...alone, [key]: group });
  return button("link", open, swatch(data[key].colours[group]), data[key].names[group]);
}

/** Each row has the item's name and its class or, failing that, its cluster. */
export function itemTable(
  kind,
  items,
  { figureOf = null, noteOf = null, isFound = null, start = 0, first = PAGE_ROWS } = {},
) {
  const groups = data.class ?? data.cluster;
  return pagedTable(kind, items, (item) => {
    const group = groups.ofItems[item];
    const tag = element("td.group.tag", swatch(groups.colours[group]), groups.names[group]);
    tag.title = groups.names[group];
    const row = element(
      isFound?.(item) ? "tr.found" : "tr",
      element("td", itemLink(item)),
      tag,
      figureOf && element("td.figure", figureOf(item)),
    );
    if (item === state.item) row.setAttribute("aria-current", "true");
    if (!noteOf?.(item)) return row;
    const cell = element("td.note", noteOf(item));
    cell.setAttribute("colspan", "3");
    row.classList.add("noted");
    return [row, element("tr", cell)];
  }, { start, first });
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
      gauge(0, count / total, data[key].colours[group]),
      element("td.figure", whole(count)),
    ), { first: SHARE_ROWS });
}
