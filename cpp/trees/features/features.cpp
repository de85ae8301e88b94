#include "trees/features/features.hpp"

#include <cmath>

#include "common/sparse_rows.hpp"

namespace pysom {
namespace {

constexpr Hash kTripleSeed = 3, kNoNextChild = 0;

void validate(const FeatureBlock& block, Index rows) {
  require(block.counts.rows() == rows &&
              (!block.spread || block.spread->rows() == block.counts.n_columns),
          "the blocks of features disagree in shape");
}

template <class Use>
void for_each_entry(const FeatureBlock& block, Index row, RowSum& sum, Use use) {
  const auto& counts = block.counts;
  for (Index at = counts.offsets[row]; at < counts.offsets[row + 1]; ++at) {
    const Id source = counts.columns[at];
    const double count = counts.values[at];
    if (!block.spread) {
      use(source, count);
      continue;
    }
    const auto& spread = *block.spread;
    for (Index to = spread.offsets[source]; to < spread.offsets[source + 1]; ++to)
      sum.add(spread.columns[to], count * spread.values[to]);
  }
  sum.drain(use);
}

}  // namespace

NodeFeatures label_triples(const Forest& forest) {
  NodeFeatures result;
  IdTable table;
  const auto label_hash = [&](Id node) { return forest.labels.hashes[forest.node_labels[node]]; };
  for (Id node = 0; node < forest.n_subtrees(); ++node) {
    const auto children = forest.children(node);
    const Hash parent = combine(kTripleSeed, label_hash(node));
    for (std::size_t at = 0; at < children.size(); ++at) {
      const Hash next = at + 1 < children.size() ? label_hash(children[at + 1]) + 1 : kNoNextChild;
      const Hash key = combine(combine(parent, label_hash(children[at])), next);
      const auto [id, is_new] =
          table.insert(key, [&](Id other) { return result.keys[other] == key; });
      if (is_new) result.keys.push_back(key);
      result.by_node.push(id, 1);
    }
    result.by_node.end_row();
  }
  result.by_node.n_columns = table.size();
  return result;
}

Sparse<double> raw_features(const FeatureBlock& block, int threads) {
  validate(block, block.counts.rows());
  return build_rows<double>(
      block.counts.rows(), block.n_columns(), threads, [&](Index row, RowSum& sum, auto& out) {
        for_each_entry(block, row, sum, [&](Id column, double value) { out.push(column, value); });
      });
}

Sparse<float> scaled_features(std::span<const FeatureBlock> blocks, int threads) {
  require(!blocks.empty(), "there are no features");
  const Index rows = blocks[0].counts.rows();
  Index n_columns = 0;
  for (const FeatureBlock& block : blocks) validate(block, rows), n_columns += block.n_columns();
  require(n_columns < std::numeric_limits<Id>::max(), "more than 2^31 features; split the input");
  return build_rows<float>(rows, n_columns, threads, [&](Index row, RowSum& sum, auto& out) {
    Index first_column = 0;
    for (const FeatureBlock& block : blocks) {
      const std::size_t start = out.values.size();
      double total = 0;
      for_each_entry(block, row, sum, [&](Id column, double value) {
        out.push(Id(first_column + column), float(value));
        total += value;
      });
      const float factor = total > 0 ? float(block.length * block.length / total) : 0;
      for (float& value : std::span(out.values).subspan(start)) value = std::sqrt(value * factor);
      first_column += block.n_columns();
    }
  });
}

}  // namespace pysom
