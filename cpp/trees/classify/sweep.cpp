#include "trees/classify/sweep.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "common/simd.hpp"

namespace pysom {
namespace {

using Four = float __attribute__((vector_size(16)));
using Eight = float __attribute__((vector_size(32)));

// The lanes are kParts values of the type Part.
template <class Part, int kParts, bool kScores, bool kAdds>
[[gnu::always_inline]] inline void run(const RowSweep& sweep) {
  const float* values = sweep.features.values.data();
  const Id* columns = sweep.features.columns.data();
  const auto& offsets = sweep.features.offsets;
  Part* weights = reinterpret_cast<Part*>(sweep.weights);
  Part amounts[kParts] = {}, sums[4][kParts] = {};
  if constexpr (kAdds) std::memcpy(amounts, sweep.amounts, sizeof(amounts));
  const auto term = [&](int chain, Index k) __attribute__((always_inline)) {
    Part* w = weights + Index(columns[k]) * kParts;
    const float x = values[k];
#pragma GCC unroll 2
    for (int part = 0; part < kParts; ++part) {
      if constexpr (kScores) sums[chain][part] += x * w[part];
      if constexpr (kAdds) w[part] += x * amounts[part];
    }
  };
  Index k = offsets[sweep.row], ahead = offsets[sweep.coming];
  const Index end = offsets[sweep.row + 1], last = offsets[sweep.coming + 1];
  for (; k + 16 <= end; k += 16, ahead = std::min(ahead + 16, last)) {
    __builtin_prefetch(values + ahead);
    __builtin_prefetch(columns + ahead);
#pragma GCC unroll 16
    for (int j = 0; j < 16; ++j) term(j % 4, k + j);
  }
  for (; k < end; ++k) term(0, k);
  if constexpr (kScores) {
    Part totals[kParts];
#pragma GCC unroll 2
    for (int part = 0; part < kParts; ++part)
      totals[part] = (sums[0][part] + sums[1][part]) + (sums[2][part] + sums[3][part]);
    std::memcpy(sweep.scores, totals, sizeof(totals));
  }
}

template <class Part, int kParts>
[[gnu::always_inline]] inline void run_as_asked(const RowSweep& sweep) {
  if (!sweep.amounts) return run<Part, kParts, true, false>(sweep);
  if (!sweep.scores) return run<Part, kParts, false, true>(sweep);
  run<Part, kParts, true, true>(sweep);
}

template <class Part, int kParts>
void portable(const RowSweep& sweep) {
  run_as_asked<Part, kParts>(sweep);
}

#ifdef PYSOM_X86
[[gnu::target("avx2,fma")]] void eight_at_once(const RowSweep& sweep) {
  run_as_asked<Eight, 1>(sweep);
}
#endif

}  // namespace

SweepFunction sweep_for(int lanes) {
  if (lanes == 1) return portable<float, 1>;
  if (lanes == 4) return portable<Four, 1>;
#ifdef PYSOM_X86
  if (std::string_view(simd::instruction_set()) != "baseline") return eight_at_once;
#endif
  return portable<Four, 2>;
}

}  // namespace pysom
