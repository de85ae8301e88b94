// Finding items by name and, if asked, by what they hold.
import { itemCount, nameOf, ranked } from "./data.js";
import { data } from "./packed.js";
import { rootsHolding } from "./tree.js";

const LETTER = /[\p{L}\p{N}]/u;
const textColumns = data.columns.filter((column) => !column.ofUnits);
export const hasContents = Boolean(data.trees) || textColumns.length > 0;
let foldedNames = null;

/** Without case and accents, so that "cafe" finds "Café". */
export const folded = (text) =>
  text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** Lower is better: the name as typed, in another case, whole words, a word's start, any part. */
function closeness(item, typed, query) {
  const name = foldedNames[item];
  if (name === query) return nameOf(item).normalize() === typed ? 0 : 1;
  const at = name.indexOf(query);
  if (LETTER.test(name.charAt(at - 1))) return 4;
  return LETTER.test(name.charAt(at + query.length)) ? 3 : 2;
}

function wordTest(word) {
  const holds = (text) => folded(text).includes(word);
  if (!data.trees) return (item) => textColumns.some((column) => holds(column.values[item]));
  const isHeld = rootsHolding(holds);
  return (item) => isHeld[data.trees.roots[item]];
}

/** A tree holds its text word by word, so an item passes if it has each word somewhere. */
function contentTest(query) {
  const tests = query.split(/\s+/).map(wordTest);
  return (item) => tests.every((test) => test(item));
}

/** The items found, the best first. */
export function search(text, inside) {
  foldedNames ??= Array.from({ length: itemCount }, (_, item) => folded(nameOf(item)));
  const [typed, query] = [text.trim().normalize(), folded(text.trim())];
  const isInside = inside && hasContents ? contentTest(query) : (_item) => false;
  const [byName, byContents] = [[], []];
  const keys = new Uint8Array(itemCount);
  for (const item of ranked) {
    if (foldedNames[item].includes(query)) {
      byName.push(item);
      keys[item] = closeness(item, typed, query);
    } else if (isInside(item)) byContents.push(item);
  }
  return byName.sort((a, b) => keys[a] - keys[b]).concat(byContents);
}
