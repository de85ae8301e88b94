// The baseline for tree kernels: one pair of trees at a time, merging node lists sorted by
// production, with a memo table. Leaves count as nodes.

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

namespace {

struct Node {
  int production, first_child, n_children;
};
struct Entry {
  int production, node;
};
struct Tree {
  std::vector<Node> nodes;  // level by level, so that siblings are adjacent
  std::vector<Entry> sorted;
};

std::vector<Tree> trees;

struct Kernel {
  double decay, base;  // base is 1 for subset trees and 0 for subtrees
  std::vector<double> memo{};
  std::vector<std::pair<int, int>> matches{};
  const Node *left = nullptr, *right = nullptr;
  std::size_t width = 0;

  double delta(int a, int b) {
    double& value = memo[a * width + b];
    if (value >= 0) return value;
    double product = decay;
    for (int i = 0; i < left[a].n_children; ++i) {
      const int x = left[a].first_child + i, y = right[b].first_child + i;
      product *= base + (left[x].production == right[y].production ? delta(x, y) : 0);
    }
    return value = product;
  }

  double operator()(const Tree& first, const Tree& second) {
    left = first.nodes.data(), right = second.nodes.data(), width = second.nodes.size();
    if (memo.size() < first.nodes.size() * width) memo.resize(first.nodes.size() * width);
    matches.clear();
    auto a = first.sorted.begin(), b = second.sorted.begin();
    while (a != first.sorted.end() && b != second.sorted.end()) {
      if (a->production < b->production) {
        ++a;
      } else if (b->production < a->production) {
        ++b;
      } else {
        for (auto c = b; c != second.sorted.end() && c->production == a->production; ++c) {
          matches.emplace_back(a->node, c->node);
          memo[a->node * width + c->node] = -1;
        }
        ++a;
      }
    }
    double sum = 0;
    for (auto at = matches.rbegin(); at != matches.rend(); ++at)
      sum += delta(at->first, at->second);
    return sum;
  }
};

}  // namespace

// Unfolds a Forest's shared subtrees into separate trees.
extern "C" void load_trees(const std::int64_t* labels, const std::int64_t* offsets,
                           const std::int64_t* children, const std::int64_t* roots,
                           std::int64_t n_trees) {
  std::map<std::vector<std::int64_t>, int> productions;
  trees.assign(n_trees, {});
  for (Tree& tree : trees) {
    std::vector<std::int64_t> queue{*roots++};
    for (std::size_t at = 0; at < queue.size(); ++at) {
      const std::int64_t subtree = queue[at];
      const int first_child = queue.size();
      std::vector<std::int64_t> key{labels[subtree]};
      for (std::int64_t edge = offsets[subtree]; edge < offsets[subtree + 1]; ++edge)
        key.push_back(labels[children[edge]]), queue.push_back(children[edge]);
      const int production = productions.emplace(key, productions.size()).first->second;
      tree.nodes.push_back({production, first_child, int(key.size()) - 1});
      tree.sorted.push_back({production, int(at)});
    }
    std::stable_sort(tree.sorted.begin(), tree.sorted.end(),
                     [](Entry a, Entry b) { return a.production < b.production; });
  }
}

// The lower triangle of the raw Gram matrix, from row `first_row` on.
extern "C" void gram(double decay, double base, std::int64_t first_row, double* out) {
  Kernel kernel{decay, base};
  for (std::size_t i = first_row; i < trees.size(); ++i, out += trees.size())
    for (std::size_t j = 0; j <= i; ++j) out[j] = kernel(trees[i], trees[j]);
}
