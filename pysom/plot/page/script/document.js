// A document in the panel: its text if that reads well, with the tree behind it.
import { readableText } from "./contents.js";
import { element } from "./dom.js";
import { data } from "./packed.js";
import { marked } from "./search.js";
import { state } from "./state.js";
import { treeElement } from "./tree.js";

export function documentSection(item) {
  const text = readableText(item);
  if (!text) return treeElement(item);
  const behind = element("details.behind", element("summary", "Its tree"));
  behind.addEventListener("toggle", () => behind.append(treeElement(item)), { once: true });
  const shown = marked(text, state.inside ? state.query : "");
  return [element(data.trees.isProse ? "div.text" : "div.text.code", shown), behind];
}
