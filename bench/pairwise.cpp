// The baseline for tree kernels: one pair of trees at a time, merging node lists sorted by
// what two nodes must share to match, with a memo table. Leaves count as nodes.

#include <algorithm>
#include <cstdint>
#include <vector>

namespace {

struct Node {
  int key, word, first_child, n_children;  // word is -1 for a node that is none
};
struct Entry {
  int key, node;
};
struct Tree {
  std::vector<Node> nodes;  // level by level, so that siblings are adjacent
  std::vector<Entry> sorted;
};

std::vector<Tree> trees;

struct Pair {
  std::vector<double> memo;
  const Node *left = nullptr, *right = nullptr;
  std::size_t width = 0;
};

struct Productions : Pair {
  double decay, base;  // base is 1 for subset trees and 0 for subtrees

  double delta(int a, int b) {
    double& value = memo[a * width + b];
    if (value >= 0) return value;
    double product = decay;
    for (int i = 0; i < left[a].n_children; ++i) {
      const int x = left[a].first_child + i, y = right[b].first_child + i;
      product *= base + (left[x].key == right[y].key ? delta(x, y) : 0);
    }
    return value = product;
  }
};

// With one pass over the two lists of children, and not one for each length of subsequence.
struct PartialTrees : Pair {
  double decay, mu;
  const float* similarities;
  std::size_t n_words;
  std::vector<double> prefixes{};  // a stack of rows, one for each open call

  double delta(int a, int b) {
    double& value = memo[a * width + b];
    if (value >= 0) return value;
    const Node &x = left[a], &y = right[b];
    const double alike = x.word < 0 ? 1 : similarities[x.word * n_words + y.word];
    if (alike == 0) return value = 0;
    const std::size_t row = prefixes.size();
    prefixes.resize(row + y.n_children);
    double sum = decay * decay;
    for (int i = x.first_child; i < x.first_child + x.n_children; ++i) {
      double run = 0, diagonal = 0;
      for (int j = 0; j < y.n_children; ++j) {
        const int other = y.first_child + j;
        const double ending =
            left[i].key == right[other].key ? delta(i, other) * (1 + diagonal) : 0;
        diagonal = prefixes[row + j];
        run = ending + decay * run;
        prefixes[row + j] = run + decay * diagonal;
        sum += ending;
      }
    }
    prefixes.resize(row);
    return value = alike * mu * sum;
  }
};

template <class Recursion>
struct Kernel : Recursion {
  using Recursion::delta, Recursion::left, Recursion::right, Recursion::memo, Recursion::width;
  std::vector<std::pair<int, int>> matches{};

  // The lower triangle of the raw Gram matrix, from row `first_row` on.
  void gram(std::size_t first_row, double* out) {
    for (std::size_t i = first_row; i < trees.size(); ++i, out += trees.size())
      for (std::size_t j = 0; j <= i; ++j) out[j] = (*this)(trees[i], trees[j]);
  }

  double operator()(const Tree& first, const Tree& second) {
    left = first.nodes.data();
    right = second.nodes.data();
    width = second.nodes.size();
    if (memo.size() < first.nodes.size() * width) memo.resize(first.nodes.size() * width);
    matches.clear();
    auto a = first.sorted.begin(), b = second.sorted.begin();
    while (a != first.sorted.end() && b != second.sorted.end()) {
      if (a->key < b->key) {
        ++a;
      } else if (b->key < a->key) {
        ++b;
      } else {
        for (auto c = b; c != second.sorted.end() && c->key == a->key; ++c) {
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

// Unfolds a Forest's shared subtrees into separate trees. Keys and words are by subtree.
extern "C" void load_trees(const std::int64_t* keys, const std::int64_t* words,
                           const std::int64_t* offsets, const std::int64_t* children,
                           const std::int64_t* roots, std::int64_t n_trees) {
  trees.assign(n_trees, {});
  for (Tree& tree : trees) {
    std::vector<std::int64_t> queue{*roots++};
    for (std::size_t at = 0; at < queue.size(); ++at) {
      const std::int64_t subtree = queue[at];
      const int key = keys[subtree], first_child = queue.size();
      queue.insert(queue.end(), children + offsets[subtree], children + offsets[subtree + 1]);
      tree.nodes.push_back(
          {key, int(words[subtree]), first_child, int(queue.size()) - first_child});
      tree.sorted.push_back({key, int(at)});
    }
    std::stable_sort(tree.sorted.begin(), tree.sorted.end(),
                     [](Entry a, Entry b) { return a.key < b.key; });
  }
}

extern "C" void production_gram(double decay, double base, std::int64_t first_row, double* out) {
  Kernel<Productions>{{{}, decay, base}}.gram(first_row, out);
}

extern "C" void partial_tree_gram(double decay, double mu, const float* similarities,
                                  std::int64_t n_words, double* out) {
  Kernel<PartialTrees>{{{}, decay, mu, similarities, std::size_t(n_words)}}.gram(0, out);
}
