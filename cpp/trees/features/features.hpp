#pragma once
// Explicit sparse features of trees. A feature is named by a hash of what it stands for, so
// features of different Forests line up with no shared vocabulary.

#include <optional>

#include "trees/forest/forest.hpp"

namespace pysom {

struct NodeFeatures {
  Sparse<double> by_node;  // subtrees x features
  std::vector<Hash> keys;  // of the features
};

// (parent, child, next child) label triples, one for each edge, with a mark for the end of the
// children. Entries are in the order of Forest::child_ids.
NodeFeatures label_triples(const Forest& forest);

// One block of columns: counts times spread, or counts alone.
struct FeatureBlock {
  SparseView<double> counts;
  std::optional<SparseView<double>> spread;
  double length = 1;

  Index n_columns() const { return spread ? spread->n_columns : counts.n_columns; }
};

Sparse<double> raw_features(const FeatureBlock& block, int threads);

// The blocks side by side, each square-rooted and then scaled to its length in each row.
Sparse<float> scaled_features(std::span<const FeatureBlock> blocks, int threads);

}  // namespace pysom
