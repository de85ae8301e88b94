// Finding items by any part of their names, or by whole words and phrases of their contents.
import { contentsOf } from "./contents.js";
import { nameOf } from "./data.js";
import { element } from "./dom.js";

const LETTER = /[\p{L}\p{N}]/u;
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
const SNIPPET = 110; // characters, of which a third come before the match
const [foldedNames, foldedContents] = [[], []];

/** Without case and accents, so that "cafe" finds "Café". */
export const folded = (text) =>
  text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replaceAll("ς", "σ");

/** A pattern for each word and each quoted phrase. A star at the end stands for any letters. */
function termsOf(query) {
  return [...folded(query).matchAll(/["“”]([^"“”]*)["“”]?|[^\s"“”]+/g)]
    .map(([word, phrase]) => (phrase ?? word).trim())
    .filter(Boolean)
    .map((term) => {
      const stem = term.replace(/(?<=.)\*$/, "");
      const characters = [...stem];
      const isEdge = (character) => LETTER.test(character) && !UNSPACED.test(character);
      const inWord = `(?!${UNSPACED.source})[\\p{L}\\p{M}\\p{N}]`;
      const literal = stem.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+");
      const start = isEdge(characters[0]) ? `(?<!${inWord})` : "";
      const end = stem !== term
        ? `(?:${inWord})*`
        : isEdge(characters.at(-1))
        ? `(?!${inWord})`
        : "";
      return { first: stem.split(/\s/)[0], pattern: new RegExp(start + literal + end, "gu") };
    });
}

/** Lower is better: the name as typed, in another case, whole words, a word's start, any part. */
function closeness(item, typed, query) {
  const name = foldedNames[item];
  if (name === query) return nameOf(item).normalize() === typed ? 0 : 1;
  const at = name.indexOf(query);
  if (LETTER.test(name.charAt(at - 1))) return 4;
  return LETTER.test(name.charAt(at + query.length)) ? 3 : 2;
}

function byName(text, items) {
  const [typed, query] = [text.trim().normalize(), folded(text.trim())];
  return items
    .filter((item) => (foldedNames[item] ??= folded(nameOf(item))).includes(query))
    .map((item) => [item, closeness(item, typed, query)])
    .sort((a, b) => a[1] - b[1])
    .map(([item]) => item);
}

function byContents(query, items) {
  const terms = termsOf(query);
  return items.filter((item) => {
    // No phrase runs from one column into the next.
    const text = foldedContents[item] ??= folded(
      contentsOf(item).map((part) => part[1]).join("\0"),
    );
    // The plain test is many times quicker, and settles most.
    return terms.every(({ first, pattern }) => text.includes(first) && text.search(pattern) >= 0);
  });
}

/** Those of the items that are found, the best first. */
export const search = (query, inside, items) => (inside ? byContents : byName)(query, items);

/** [start, end] of each match, in order. Folding changes lengths, so places are carried along. */
function matchesIn(text, query) {
  const starts = [];
  const plain = text.replace(/\p{ASCII}+|[^]/gu, (piece, start) => {
    const own = folded(piece);
    const step = Number(piece < "\x80");
    for (let at = 0; at < own.length; at++) starts.push(start + step * at);
    return own;
  });
  return termsOf(query)
    .flatMap(({ pattern }) => [...plain.matchAll(pattern)])
    .map((match) => [starts[match.index], starts[match.index + match[0].length] ?? text.length])
    .sort((a, b) => a[0] - b[0]);
}

function withMarks(text, matches, from, to) {
  const parts = [];
  for (const [start, end] of matches) {
    if (start < from || start >= to) continue;
    parts.push(text.slice(from, start), element("mark", text.slice(start, end)));
    from = end;
  }
  return [...parts, text.slice(from, to)];
}

export const marked = (text, query) => withMarks(text, matchesIn(text, query), 0, text.length);

/** The words around the item's first match. */
export function snippetOf(item, query) {
  for (const [name, text] of contentsOf(item)) {
    const matches = matchesIn(text, query);
    if (!matches.length) continue;
    const earliest = Math.max(matches[0][0] - Math.round(SNIPPET / 3), 0);
    const from = earliest && earliest + text.slice(earliest, matches[0][0]).search(/\s/) + 1;
    const to = from + SNIPPET;
    const words = withMarks(text, matches, from, to);
    return [name && `${name}: `, from > 0 && "…", words, to < text.length && "…"];
  }
  return null;
}
