// Two texts side by side, with the words marked that only one of them has.

const MOST_EDITS = 3000; // the search takes their square in memory
const TOKEN = /\n|[^\S\n]*(?:[\p{L}\p{M}\p{N}_]+|\S)|[^\S\n]+/gu; // with the spaces before it

/** [i, j] for each token of a longest common subsequence, by Myers' method; null if too far apart. */
function commonTokens(first, second) {
  const rounds = [];
  // A round has, for each diagonal k = i - j, how far into `first` that many edits reach.
  const reach = (edits, k) => Math.abs(k) > edits ? -1 : rounds[edits][k + edits];
  const skipsSecond = (edits, k) => reach(edits - 1, k - 1) < reach(edits - 1, k + 1);
  const start = (edits, k) =>
    !edits ? 0 : skipsSecond(edits, k) ? reach(edits - 1, k + 1) : reach(edits - 1, k - 1) + 1;
  const last = first.length - second.length;
  while (!rounds.length || reach(rounds.length - 1, last) < first.length) {
    const edits = rounds.length;
    if (edits > MOST_EDITS) return null;
    const round = new Int32Array(2 * edits + 1).fill(-1);
    for (let k = -edits; k <= edits; k += 2) {
      let i = start(edits, k);
      while (i < first.length && first[i] === second[i - k]) i++;
      round[k + edits] = i;
    }
    rounds.push(round);
  }
  const common = [];
  for (let edits = rounds.length - 1, k = last; edits >= 0; edits--) {
    for (let i = reach(edits, k) - 1; i >= start(edits, k); i--) common.push([i, i - k]);
    if (edits) k += skipsSecond(edits, k) ? 1 : -1;
  }
  return common.reverse();
}

/**
 * Rows of two cells, which end where both texts end a line. A cell is a list of { text, isOwn }.
 * Null if the texts differ too much to be compared.
 */
export function alignedRows(texts) {
  const tokens = texts.map((text) => `${text.replaceAll("\r\n", "\n").trimEnd()}\n`.match(TOKEN));
  const common = commonTokens(tokens[0], tokens[1]);
  if (!common) return null;
  const [rows, done] = [[[[], []]], [0, 0]];
  const add = (side, end, isOwn) => {
    const [cell, text] = [rows.at(-1)[side], tokens[side].slice(done[side], end).join("")];
    if (cell.at(-1)?.isOwn === isOwn) cell.at(-1).text += text;
    else if (text) cell.push({ text, isOwn });
    done[side] = end;
  };
  for (const places of common) {
    for (const side of [0, 1]) {
      add(side, places[side], true);
      add(side, places[side] + 1, false);
    }
    if (tokens[0][places[0]] === "\n") rows.push([[], []]);
  }
  for (const side of [0, 1]) add(side, tokens[side].length, true);
  return rows.filter((cells) => cells.some((cell) => cell.length));
}
