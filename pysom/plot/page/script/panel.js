// The panel beside the map: which view it shows, and the bar above it.
import { download } from "./csv.js";
import { groupings } from "./data.js";
import { data } from "./packed.js";
import { button, byId, element, narrowScreen, shortened, whole } from "./dom.js";
import { passing } from "./filter.js";
import { itemView } from "./item.js";
import { overviewView } from "./overview.js";
import { groupView, resultsView, unitsView } from "./selection.js";
import { canGoBack, goBack, NO_FILTER, NOTHING_OPEN, state, update, visit } from "./state.js";

function currentView() {
  if (state.item !== null) return itemView(state.item);
  if (state.units.length) return unitsView(state.units);
  if (passing.isSearch) return resultsView();
  return passing.isNarrowed ? groupView() : overviewView();
}

function filterChips() {
  const chip = (key, text) => {
    const made = button("", () => update({ [key]: NO_FILTER[key] }), `${shortened(text, 50)} ×`);
    made.title = "Remove this filter";
    return made;
  };
  const chosen = groupings.filter((key) => state[key] !== null);
  return passing.isNarrowed && element(
    "div.chips",
    chosen.map((key) => chip(key, `${key}: ${data[key].names[state[key]]}`)),
    passing.isSearch && chip("query", `search: ${state.query}`),
  );
}

function navigation(items) {
  const isHome = state.item === null && !state.units.length && !passing.isNarrowed;
  const save = button("", () => download(items), `Download CSV (${whole(items.length)})`);
  Object.assign(save, { id: "download", hidden: !items.length });
  return element(
    "nav",
    !isHome && canGoBack() && button("link", goBack, "← Back"),
    !isHome && button("link", () => visit({ ...NOTHING_OPEN, ...NO_FILTER }), "Overview"),
    save,
  );
}

export function showPanel() {
  const panel = byId("panel");
  const active = document.activeElement;
  const hadFocus = panel.contains(active);
  const { items, parts } = currentView();
  panel.replaceChildren(navigation(items), element("div", filterChips(), parts));
  panel.scrollTop = 0;
  const heading = panel.querySelector("h2");
  heading.tabIndex = -1;
  byId("status").textContent = heading.textContent;
  if (hadFocus) heading.focus({ preventScroll: true });
  // On a phone the panel is below the map. One who types, or steers by keys, must not be carried off.
  const isSteering = active === document.body || (!hadFocus && active.matches(":focus-visible"));
  if (narrowScreen.matches && !isSteering) {
    heading.scrollIntoView({ block: hadFocus ? "start" : "nearest" });
  }
}
