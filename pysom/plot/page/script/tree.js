// A document as an outline that folds. Branches are made only when they open.
import { data, runningTotals } from "./packed.js";
import { button, element, whole } from "./dom.js";

const OPEN_LINES = 60; // shown before any click
const LINES_AT_ONCE = 200;
const MOST_LINES = 20_000;
export const trees = data.trees;
const childStarts = trees && runningTotals(trees.counts);
export const areDocumentsCut = data.texts?.areCut ?? Boolean(trees?.leftOut.some(Boolean));

export const childrenOf = (node) =>
  trees.children.subarray(childStarts[node], childStarts[node + 1]);
export const labelOf = (node) => trees.labels[trees.nodeLabels[node]];
export const isWord = (node) => trees.isText[trees.nodeLabels[node]];

/** A run of words makes one line, and so does a run of equal siblings. */
function linesUnder(node) {
  const lines = [];
  for (const child of childrenOf(node)) {
    const last = lines.at(-1);
    if (isWord(child) && last?.words) last.words.push(labelOf(child));
    else if (isWord(child)) lines.push({ words: [labelOf(child)] });
    else if (last?.node === child) last.repeats++;
    else lines.push({ node: child, repeats: 1 });
  }
  return lines;
}

/** The tree as indented lines of text. A small DAG can stand for a huge tree, so it may be cut. */
export function outlineOf(item) {
  const lines = [];
  /** @type {[any, string][]} */
  const pending = [[{ node: trees.roots[item] }, ""]];
  while (pending.length && lines.length < MOST_LINES) {
    const [{ node, repeats, words }, indent] = pending.pop();
    const under = words ? [] : linesUnder(node);
    const head = words?.join(" ") ?? labelOf(node) + (repeats > 1 ? ` ×${whole(repeats)}` : "");
    if (under.length === 1 && under[0].words) {
      lines.push(`${indent}${head}: ${under[0].words.join(" ")}`);
    } else {
      lines.push(indent + head);
      for (const line of under.reverse()) pending.push([line, `${indent}  `]);
    }
  }
  return lines.join("\n") + (pending.length ? "\n…" : "");
}

/** Level by level, as many nodes as fit. */
function nodesToOpen(root) {
  const [open, queue] = [new Set(), [root]];
  let room = OPEN_LINES;
  for (const node of queue) {
    const lines = linesUnder(node);
    if (
      !lines.length || lines.every((line) => line.words) || (node !== root && lines.length > room)
    ) continue;
    open.add(node);
    room -= lines.length;
    for (const line of lines) if (!line.words && room > 0) queue.push(line.node);
  }
  return open;
}

const wordsElement = (words) => element("span.words", words.join(" "));

function lineElement({ words = null, node = 0, repeats = 1 }, open) {
  if (words) return element("div.leaf", wordsElement(words));
  const lines = linesUnder(node);
  const head = [labelOf(node), repeats > 1 && element("span.note", ` ×${whole(repeats)}`)];
  if (!trees.leftOut[node] && lines.every((line) => line.words)) {
    return element("div.leaf", head, lines.map((line) => [" ", wordsElement(line.words)]));
  }
  const branch = element("div.branch");
  const details = element("details", element("summary", head), branch);
  const fill = (from) => {
    branch.append(
      ...lines.slice(from, from + LINES_AT_ONCE).map((line) => lineElement(line, open)),
    );
    if (from + LINES_AT_ONCE < lines.length) {
      const more = button("link", () => {
        more.remove();
        fill(from + LINES_AT_ONCE);
      }, `Show more of ${whole(lines.length)}`);
      branch.append(more);
    } else if (trees.leftOut[node]) {
      const text = `… ${whole(trees.leftOut[node])} more, left out to keep the page small`;
      branch.append(element("div.leaf.note", text));
    }
  };
  // A subtree that recurs opens by itself only once.
  if (open.delete(node)) {
    details.setAttribute("open", "");
    fill(0);
  } else details.addEventListener("toggle", () => fill(0), { once: true });
  return details;
}

export function treeElement(item) {
  const root = trees.roots[item];
  return element("div.tree", lineElement({ node: root }, nodesToOpen(root)));
}
