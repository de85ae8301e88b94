// The page's data, as file.py packs it.

const ARRAY_TYPES = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

async function unpack(text) {
  const binary = atob(text);
  const packed = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) packed[at] = binary.charCodeAt(at);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(0);
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return withArrays(head, bytes.subarray(end + 1));
}

function withArrays(value, body) {
  if (value === null || typeof value !== "object") return value;
  if (value.array) return readArray(value, body);
  if (typeof value[0] === "string") return value;
  for (const key of Object.keys(value)) value[key] = withArrays(value[key], body);
  return value;
}

function readArray({ array, start, length }, body) {
  const values = new ARRAY_TYPES[array](length);
  const [bytes, size] = [new Uint8Array(values.buffer), values.BYTES_PER_ELEMENT];
  for (let byte = 0; byte < size; byte++) {
    for (let at = 0; at < length; at++) bytes[at * size + byte] = body[start + byte * length + at];
  }
  return values;
}

export function runningTotals(counts) {
  const totals = new Uint32Array(counts.length + 1);
  counts.forEach((count, at) => totals[at + 1] = totals[at] + count);
  return totals;
}

export function tally(codes, length) {
  const counts = new Uint32Array(length);
  for (const code of codes) counts[code]++;
  return counts;
}

export const data = await unpack(document.getElementById("data").textContent);
