#include "trees/kernels/sweeps.hpp"

#include <cstring>

#include "common/simd.hpp"

namespace pysom {
namespace {

constexpr int kLanes = ChildBlocks::kLanes;
using TwoDoubles = double __attribute__((vector_size(16)));
using FourDoubles = double __attribute__((vector_size(32)));

// A Pack is one Number or a vector of them. Every width does the same arithmetic in each lane.
template <class Pack, class Number>
[[gnu::always_inline]] inline void sweep_lanes(const Sweep<Number>& sweep,
                                               const ChildBlocks::Block& block, Index first_cell) {
  constexpr int kWidth = sizeof(Pack) / sizeof(Number), kPacks = kLanes / kWidth;
  const Number decay = sweep.decay;
  const Number* endings = sweep.endings + first_cell;
  Number* cells = sweep.cells + first_cell;
  Pack runs[kPacks] = {}, totals[kPacks] = {};
  for (const Number* end = sweep.cells + block.end_cell; cells < end;) {
#pragma GCC unroll 8
    for (int at = 0; at < kPacks; ++at, cells += kWidth, endings += kWidth) {
      Pack cell, ending;
      std::memcpy(&cell, cells, sizeof(Pack));
      std::memcpy(&ending, endings, sizeof(Pack));
      cell = cell + runs[at];
      std::memcpy(cells, &cell, sizeof(Pack));
      runs[at] = ending + decay * runs[at];
      totals[at] = totals[at] + ending;
    }
  }
  Number by_lane[kLanes];
#pragma GCC unroll 8
  for (int at = 0; at < kPacks; ++at) {
    const Pack total = sweep.factor * totals[at];
    std::memcpy(by_lane + at * kWidth, &total, sizeof(Pack));
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    Number& sum = entry_of(sweep.sums, block.members[lane]);
    sum = sum + by_lane[lane];
  }
}

// Two cells a step, which halves the chain of operations that wait for each other.
template <class Number>
[[gnu::always_inline]] inline void sweep_alone(const Sweep<Number>& sweep,
                                               const ChildBlocks::Block& block, Index first_cell) {
  const Number decay = sweep.decay, square = decay * decay;
  const Number* const endings = sweep.endings;
  Number* const cells = sweep.cells;
  Number run{}, total{};
  for (Index at = first_cell; at < block.end_cell; at += 2) {
    const Number first = endings[at], second = endings[at + 1];
    cells[at] = cells[at] + run;
    cells[at + 1] = cells[at + 1] + (first + decay * run);
    run = (second + decay * first) + square * run;
    total = total + (first + second);
  }
  Number& sum = entry_of(sweep.sums, block.members[0]);
  sum = sum + sweep.factor * total;
}

template <class Pack, class Number>
[[gnu::always_inline]] inline void sweep_all(const Sweep<Number> sweep) {
  for (const auto& stretch : sweep.stretches) {
    const auto& block = sweep.layout.blocks[stretch.block];
    if (block.is_alone())
      sweep_alone(sweep, block, stretch.first_cell);
    else
      sweep_lanes<Pack>(sweep, block, stretch.first_cell);
  }
}

#ifdef PYSOM_X86
[[gnu::target("avx2")]] void sweep_with_avx2(const Sweep<double>& sweep) {
  sweep_all<FourDoubles>(sweep);
}
#endif

}  // namespace

void run(const Sweep<double>& sweep) {
#ifdef PYSOM_X86
  static const bool has_avx2 = std::string_view(simd::instruction_set()) != "baseline";
  if (has_avx2) return sweep_with_avx2(sweep);
#endif
  sweep_all<TwoDoubles>(sweep);
}

void run(const Sweep<LogNumber>& sweep) { sweep_all<LogNumber>(sweep); }

}  // namespace pysom
