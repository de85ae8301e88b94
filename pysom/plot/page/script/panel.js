// The panel beside the map: which view it shows, and the bar above it.
import { criteria, selectionView } from "./chosen.js";
import { download } from "./csv.js";
import { button, byId, counted, element, narrowScreen, shortened } from "./dom.js";
import { itemView } from "./item.js";
import { overviewView } from "./overview.js";
import { selection, SELECTION_FIELDS } from "./selection.js";
import { canGoBack, goBack, isReturning, NO_SELECTION, state, update, visit } from "./state.js";

export const PANEL_FIELDS = [...SELECTION_FIELDS, "item", "tab"];
const REMEMBERED_VIEWS = 30;
const earlierViews = new Map(); // as they were left, for Back
let shownKey = null;

function currentView() {
  if (state.item !== null) return itemView(state.item);
  return selection.isNarrowed ? selectionView() : overviewView();
}

function chips() {
  const chip = ([key, text]) => {
    const made = button("", () => update({ [key]: NO_SELECTION[key] }), `${shortened(text, 50)} ×`);
    made.title = "Remove this from the selection";
    return made;
  };
  return selection.isNarrowed && element("div.chips", criteria().map(chip));
}

function showBar() {
  const [isHome, { items }] = [state.item === null && !selection.isNarrowed, selection];
  const save = button("", () => download(items), `Download ${counted(items.length)}`);
  Object.assign(save, { id: "download", hidden: !items.length || state.item !== null });
  const links = isHome ? [] : [
    canGoBack() && button("link", goBack, "← Back"),
    button("link", () => visit({ ...NO_SELECTION, item: null }), "Overview"),
  ];
  byId("bar").replaceChildren(...links.filter(Boolean), save);
}

function rememberView(view) {
  earlierViews.delete(shownKey);
  earlierViews.set(shownKey, {
    content: view.firstChild,
    top: view.scrollTop,
    pageTop: scrollY,
    focus: view.contains(document.activeElement) ? document.activeElement : null,
  });
  if (earlierViews.size > REMEMBERED_VIEWS) earlierViews.delete(earlierViews.keys().next().value);
}

export function showPanel() {
  const [view, active] = [byId("view"), document.activeElement];
  const hadFocus = byId("panel").contains(active);
  if (shownKey) rememberView(view);
  shownKey = JSON.stringify(PANEL_FIELDS.map((key) => state[key]));
  const earlier = isReturning && earlierViews.get(shownKey);
  document.body.classList.toggle("searching", selection.isSearch);
  showBar();
  view.replaceChildren(earlier ? earlier.content : element("div", chips(), currentView()));
  const heading = view.querySelector("h2");
  heading.tabIndex = -1;
  byId("status").textContent = heading.textContent;
  view.scrollTop = earlier ? earlier.top : 0;
  if (earlier) {
    earlier.focus?.focus({ preventScroll: true });
    return scrollTo(0, earlier.pageTop);
  }
  if (hadFocus) heading.focus({ preventScroll: true });
  // On a phone the panel is below the map. One who types, or steers by keys, must not be carried off.
  const isSteering = active === document.body || (!hadFocus && active.matches(":focus-visible"));
  if (narrowScreen.matches && !isSteering) {
    heading.scrollIntoView({ block: hadFocus ? "start" : "nearest" });
  }
}
