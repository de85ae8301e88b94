// An item's neighbours in the graph, and its look-alikes.
import { data, runningTotals } from "./packed.js";

const edgeStarts = data.neighbours && runningTotals(data.neighbours.counts);
const edgeEnds = data.neighbours && runningTotals(data.neighbours.steps).subarray(1);

export const degreeOf = (item) => data.neighbours.counts[item] + data.neighbours.leftOut[item];

export function forEachEdge(item, visit) {
  for (let edge = edgeStarts[item]; edge < edgeStarts[item + 1]; edge++) {
    visit(edgeEnds[edge], data.neighbours.weights?.[edge] ?? 1);
  }
}

/** A Map from each related item to its edge's weight, or its distance; the closest comes first. */
export function relatedTo(item) {
  /** @type {[number, number][]} */
  const related = [];
  if (data.neighbours) {
    forEachEdge(item, (other, weight) => related.push([other, weight]));
    related.sort((a, b) => b[1] - a[1] || degreeOf(b[0]) - degreeOf(a[0]));
  } else if (data.alike) {
    const { count, items, distances } = data.alike;
    for (let at = item * count; at < (item + 1) * count; at++) {
      related.push([items[at], distances[at]]);
    }
  }
  return new Map(related);
}
