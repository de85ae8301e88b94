#include "trees/features/scaling.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "common/parallel.hpp"

namespace pysom {
namespace {

using Four = float __attribute__((vector_size(16)));

// Nearly all counts are small whole numbers.
const auto kLogs = [] {
  std::array<float, 64> logs{};
  for (std::size_t count = 1; count < logs.size(); ++count) logs[count] = float(std::log(count));
  return logs;
}();

float damped(const ScaledBlock& block, float count) {
  if (block.damping == Damping::kLinear) return count;
  if (block.damping == Damping::kRoot) return std::sqrt(count);
  if (count <= 1) return count;
  const bool is_listed = count < kLogs.size() && float(int(count)) == count;
  return 1 + block.repeats * (is_listed ? kLogs[int(count)] : std::log(count));
}

void scale_row(const ScaledBlock& block, Index row, float* out) {
  const auto& counts = block.counts;
  const Index first = counts.offsets[row], size = counts.offsets[row + 1] - first;
  double squares = 0;
  for (Index at = 0; at < size; ++at) {
    out[at] = damped(block, counts.values[first + at]);
    if (!block.factors.empty()) out[at] *= block.factors[counts.columns[first + at]];
    squares += double(out[at]) * out[at];
  }
  const float factor = squares > 1e-60 ? float(block.length / std::sqrt(squares)) : 0;
  for (Index at = 0; at < size; ++at) out[at] *= factor;
}

void validate(std::span<const ScaledBlock> blocks) {
  require(!blocks.empty(), "there are no features");
  for (const ScaledBlock& block : blocks)
    require(block.counts.rows() == blocks[0].counts.rows() &&
                (block.factors.empty() || std::ssize(block.factors) == block.counts.n_columns),
            "the blocks of features disagree in shape");
}

}  // namespace

Sparse<float> scale_blocks(std::span<const ScaledBlock> blocks, int threads) {
  validate(blocks);
  const Index rows = blocks[0].counts.rows();
  Sparse<float> result;
  result.offsets.assign(rows + 1, 0);
  for (const ScaledBlock& block : blocks) {
    result.n_columns += block.counts.n_columns;
    for (Index row = 0; row <= rows; ++row) result.offsets[row] += block.counts.offsets[row];
  }
  require(result.n_columns < std::numeric_limits<Id>::max(),
          "more than 2^31 features; split the input");
  result.columns.resize(result.offsets.back());
  result.values.resize(result.offsets.back());
  parallel_blocks(rows, 128, threads, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      Index to = result.offsets[row], first_column = 0;
      for (const ScaledBlock& block : blocks) {
        const auto& counts = block.counts;
        scale_row(block, row, result.values.data() + to);
        for (Index at = counts.offsets[row]; at < counts.offsets[row + 1]; ++at)
          result.columns[to++] = Id(first_column + counts.columns[at]);
        first_column += counts.n_columns;
      }
    }
  });
  return result;
}

std::vector<float> packed_grams(std::span<const ScaledBlock> scalings) {
  validate(scalings);
  const auto& counts = scalings[0].counts;
  const Index rows = counts.rows(), size = rows * (rows + 1) / 2, lanes = std::ssize(scalings);
  require(lanes <= 4, "at most four scalings fit one pass");
  for (const ScaledBlock& scaling : scalings)
    require(std::ranges::equal(scaling.counts.offsets, counts.offsets), "the counts must be equal");

  // Each column lists the rows so far that have it, from `starts` to `ends`.
  std::vector<Index> starts(counts.n_columns + 1);
  for (Id column : counts.columns) ++starts[column + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Index> ends = starts;
  std::vector<Id> listed_rows(counts.columns.size());
  std::vector<Four> listed_values(counts.columns.size()), sums(rows), values;
  std::vector<float> grams(lanes * size), scaled;
  for (Index row = 0; row < rows; ++row) {
    checkpoint();
    const Index first = counts.offsets[row], length = counts.offsets[row + 1] - first;
    scaled.resize(length);
    values.assign(length, Four{});
    for (Index lane = 0; lane < lanes; ++lane) {
      scale_row(scalings[lane], row, scaled.data());
      for (Index at = 0; at < length; ++at) values[at][lane] = scaled[at];
    }
    for (Index at = 0; at < length; ++at) {
      const Id column = counts.columns[first + at];
      const Four value = values[at];
      const Index end = ++ends[column];
      listed_rows[end - 1] = Id(row);
      listed_values[end - 1] = value;
      for (Index other = starts[column]; other < end; ++other)
        sums[listed_rows[other]] += value * listed_values[other];
    }
    for (Index lane = 0; lane < lanes; ++lane)
      for (Index other = 0; other <= row; ++other)
        grams[lane * size + row * (row + 1) / 2 + other] = sums[other][lane];
    std::ranges::fill(sums, Four{});
  }
  return grams;
}

}  // namespace pysom
