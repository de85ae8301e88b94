#include "trees/forest/collapse.hpp"

#include <numeric>
#include <string>

#include "common/parallel.hpp"

namespace pysom {
namespace {

void drop_trailing_repeat(std::vector<Id>& siblings) {
  const auto end = siblings.end();
  for (Index run = 1; run <= std::min(kLongestRepeat, std::ssize(siblings) / 2); ++run)
    if (end[-1] == end[-1 - run] && std::equal(end - run, end, end - 2 * run))
      return siblings.resize(siblings.size() - run);
}

void require_trees(const Forest& forest) {
  const auto sizes = unfolded_sizes(forest);
  for (Index item = 0; item < forest.size(); ++item) {
    const auto counts = forest.counts_of(item);
    if (std::reduce(counts.begin(), counts.end()) != sizes[forest.root(item)])
      throw std::invalid_argument("X[" + std::to_string(item) +
                                  "] is a DAG with shared vertices; only trees can be collapsed.");
  }
}

}  // namespace

Forest collapse(const Forest& forest) {
  require_trees(forest);
  ForestBuilder first_step;
  std::vector<Id> shortened(forest.n_subtrees()), siblings;
  for (Id node = 0; node < forest.n_subtrees(); ++node) {
    siblings.clear();
    for (Id child : forest.children(node)) {
      siblings.push_back(shortened[child]);
      drop_trailing_repeat(siblings);
    }
    shortened[node] =
        first_step.node(first_step.label(forest.labels[forest.node_labels[node]]), siblings);
  }

  const Forest& plain = first_step.so_far();
  std::vector<bool> is_chain(plain.n_subtrees());
  for (Id node = 0; node < plain.n_subtrees(); ++node) {
    const auto children = plain.children(node);
    is_chain[node] = children.empty() || (children.size() == 1 && is_chain[children[0]]);
  }
  ForestBuilder builder;
  std::string joined;
  const auto enter = [&](Id node) {
    joined = plain.labels[plain.node_labels[node]];
    if (!is_chain[node]) return builder.open(joined), true;
    while (!plain.children(node).empty()) {
      node = plain.children(node)[0];
      joined.append("/").append(plain.labels[plain.node_labels[node]]);
    }
    return builder.leaf(joined), false;
  };
  for (Index item = 0; item < forest.size(); ++item) {
    checkpoint();
    walk(plain, shortened[forest.root(item)], enter, [&](Id) { builder.close(); });
    builder.end_item();
  }
  return builder.finish();
}

}  // namespace pysom
