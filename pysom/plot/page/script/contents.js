// What an item holds, as text to read and to search.
import { data } from "./packed.js";
import { childrenOf, isWord, labelOf, trees } from "./tree.js";

const MOST_NODES = 200_000; // a small DAG can stand for a huge tree
const HTML_BLOCK = /^(p|div|h[1-6]|li|tr|br|title|pre|dt|dd)$/;
const textColumns = data.columns.filter((column) => !column.ofUnits);
const hasWords = Boolean(trees?.isText.some(Boolean)) && !trees.lacksText;
const knownWords = new Map();

export const hasText = Boolean(data.texts) || hasWords;
export const hasContents = Boolean(trees) || textColumns.length > 0;

/** The words under a node in their order or, of trees without their text, the labels. */
function wordsUnder(root) {
  const [parts, pending] = [[], [root]];
  for (let count = 0; pending.length && count < MOST_NODES; count++) {
    const node = pending.pop();
    if (isWord(node) || !hasWords) parts.push(labelOf(node), " ");
    else if (trees.isProse && labelOf(node).startsWith("@")) continue;
    else if (parts.length && (!trees.isProse || HTML_BLOCK.test(labelOf(node)))) {
      parts[parts.length - 1] = "\n";
    }
    for (const child of childrenOf(node).toReversed()) pending.push(child);
  }
  return parts.join("").trimEnd();
}

/** For rows that were read as documents: each column's name, and a function for an item's cell. */
export const wordColumns = (trees?.columnNames ?? []).map((name, _, names) => ({
  name,
  cellOf(item) {
    const root = trees.roots[item];
    const cell = names.length > 1 ? childrenOf(root).find((node) => labelOf(node) === name) : root;
    return cell === undefined ? "" : wordsUnder(cell);
  },
}));

function documentText(item) {
  if (data.texts?.originals[item]) return data.texts.originals[item];
  if (wordColumns.length > 1) return wordColumns.map(({ cellOf }) => cellOf(item)).join("\n");
  const root = trees.roots[item];
  if (!knownWords.has(root)) knownWords.set(root, wordsUnder(root));
  return knownWords.get(root);
}

/** A document as it reads, or null if its tree says it better. */
export const readableText = (item) => data.texts || trees?.isProse ? documentText(item) : null;

/** All that a search of the contents looks at, each part with the name of its column, if any. */
export const contentsOf = (item) => [
  ...(trees ? [["", documentText(item)]] : []),
  ...textColumns.map((column) => [column.name, column.values[item]]),
];
