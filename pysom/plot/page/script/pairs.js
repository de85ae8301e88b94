// The page of pairs: their list, and one of them side by side.
import { alignedRows } from "./differences.js";
import { button, byId, clamp, counted, element, figure, note, whole } from "./dom.js";
import { data } from "./packed.js";
import { areDocumentsCut, outlineOf } from "./tree.js";

const pairCount = data.distances.length;
const endsOf = (pair) => [data.ends[2 * pair], data.ends[2 * pair + 1]];
const entries = Array.from(data.distances, (distance, pair) =>
  button(
    "",
    () => showPair(pair),
    element("span.note", figure(distance)),
    endsOf(pair).map((item) => element("span.name", data.names[item])),
  ));
let shownPair = 0;

function comparison(pair) {
  const texts = endsOf(pair).map((item) => data.texts?.originals[item] || outlineOf(item));
  const rows = alignedRows(texts);
  const piece = ({ text, isOwn }) =>
    isOwn ? text.split(/(\S.*)/).map((part, at) => at % 2 ? element("mark", part) : part) : text;
  const verdict = !rows
    ? "They differ in too many places to mark."
    : texts[0] === texts[1]
    ? "They read the same."
    : "What only one of them has is marked.";
  return [
    element("h2", `Pair ${whole(pair + 1)}, at a distance of ${figure(data.distances[pair])}`),
    note(verdict, areDocumentsCut && " Long documents are cut short."),
    element(
      "table",
      element("thead", element("tr", endsOf(pair).map((item) => element("th", data.names[item])))),
      element(
        "tbody",
        (rows ?? [texts.map((text) => [{ text, isOwn: false }])]).map((cells) =>
          element("tr", cells.map((cell) => element("td", cell.map(piece))))
        ),
      ),
    ),
  ];
}

function showPair(pair) {
  entries[shownPair].removeAttribute("aria-current");
  shownPair = clamp(pair, 0, pairCount - 1);
  entries[shownPair].setAttribute("aria-current", "true");
  entries[shownPair].focus();
  byId("pair").replaceChildren(...comparison(shownPair));
  byId("pair").scrollTop = 0;
  location.replace(`#${shownPair + 1}`);
}

byId("summary").textContent = counted(data.total) +
  (pairCount < data.total ? `, of which this page has the first ${whole(pairCount)}` : "");
byId("pairs").append(...entries);
byId("pairs").addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  showPair(shownPair + step);
});
document.body.removeAttribute("aria-busy");
if (pairCount) showPair((parseInt(location.hash.slice(1)) || 1) - 1);
else byId("pair").append(element("h2", "No two documents are alike enough to list."));
