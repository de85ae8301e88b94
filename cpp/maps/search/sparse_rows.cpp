#include "maps/search/sparse_rows.hpp"

#include "common/aligned.hpp"
#include "maps/search/nearest.hpp"

namespace pysom {
namespace {

struct Scratch {
  Aligned<double> scores;
  std::vector<double> dense;
  std::vector<Id> units;
};

}  // namespace

Assignment assign_sparse(const SparseView<double>& items, Matrix<const double> codebook,
                         int threads) {
  require(items.n_columns == codebook.cols && codebook.cols > 0 && codebook.rows > 0,
          "items and prototypes differ in length");
  const auto& kernels = simd::kernels<double>();
  const Index features = codebook.cols, padded = round_up(codebook.rows, simd::kPad);
  Aligned<double> norms(padded, HUGE_VAL);
  const Buffer<double> by_feature(features * padded);  // -2 m
  parallel_blocks(codebook.rows, block_for(features), threads, [&](Index begin, Index end, int) {
    for (Index unit = begin; unit < end; ++unit)
      norms[unit] = kernels.dot(codebook[unit], codebook[unit], features);
  });
  parallel_blocks(features, 64, threads, [&](Index begin, Index end, int) {
    for (Index unit = 0; unit < padded; ++unit)
      for (Index j = begin; j < end; ++j)
        by_feature.data()[j * padded + unit] = unit < codebook.rows ? -2 * codebook[unit][j] : 0;
  });

  Assignment result(items.rows());
  const Ruler<double> ruler(features, false);
  PerWorker<Scratch> scratch(threads);
  parallel_blocks(items.rows(), 64, threads, [&](Index begin, Index end, int worker) {
    auto& [scores, dense, units] = scratch[worker];
    scores.resize(padded);
    dense.resize(features);
    units.resize(padded);
    for (Index item = begin; item < end; ++item) {
      const Index start = items.offsets[item], count = items.offsets[item + 1] - start;
      const Id* columns = items.columns.data() + start;
      const double* values = items.values.data() + start;
      kernels.combine(norms.data(), by_feature.data(), padded, columns, values, count,
                      scores.data(), padded);
      const double norm = kernels.dot(values, values, count);
      const double doubtful = std::max(kTrustedShare * norm, kLeastSquare<double>);
      const double low = simd::search_kernels<double>().low_score(scores.data(), padded);
      const double limit = std::min(low + doubtful, std::numeric_limits<double>::max());
      const Index n_units =
          simd::search_kernels<double>().select(scores.data(), padded, limit, units.data());
      for (Index at = 0; at < count; ++at) dense[columns[at]] = values[at];
      NearestTwo best;
      for (Id unit : std::span(units).first(n_units)) {
        const double squared = norm + scores[unit];
        best.offer(unit, squared > doubtful ? std::sqrt(squared)
                                            : ruler.distance(dense.data(), codebook[unit]));
      }
      for (Index at = 0; at < count; ++at) dense[columns[at]] = 0;
      best.write(result, item, 1);
    }
  });
  return result;
}

}  // namespace pysom
