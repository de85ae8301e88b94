#pragma once
// The partial-tree kernel's sum over pairs of subsequences of children, for one node against all
// members of its group.
//
// With S(i, j) the sum over pairs of subsequences that end at children i and j, and P its prefix
// sum with a factor of the decay for each step back, S(i, j) = Delta(i, j) (1 + P(i - 1, j - 1)).
// The node's children i come one at a time. P(i, j - 1) is `factor` times the entry of cell j,
// so the decay along i costs nothing, and a block without a match is not touched.

#include <utility>

#include "trees/kernels/sweeps.hpp"

namespace pysom {

template <class Number>
struct Prefixes {
  std::vector<Number> cells;
  double factor = 1;
};

template <class Number>
class Subsequences {
 public:
  using Stretches = std::span<const ChildBlocks::Stretch>;
  // Both end with a spare entry, which stands for all members past them. The child's is 0.
  struct Deltas {
    std::span<const Number> child;
    std::span<Number> parent;
  };

  explicit Subsequences(double decay) : decay_(decay) {}

  // Adds the subsequences that end at this child to the parent's sums. Returns the work done.
  Index extend(const ChildBlocks& layout, Stretches stretches, Deltas deltas,
               Prefixes<Number>& prefixes) {
    const Number before = prefixes.factor;
    prefixes.factor *= decay_;
    const auto matches = matches_in(layout, stretches);
    if (endings_.size() < prefixes.cells.size()) endings_.resize(prefixes.cells.size());
    Number* const endings = endings_.data();
    Number* const cells = prefixes.cells.data();
    const Number unscale = 1 / prefixes.factor, carried = before * unscale;
    for (const auto& match : matches)
      endings[match.cell] =
          entry_of(deltas.child, match.child) * (unscale + carried * cells[match.cell]);
    run(Sweep<Number>{layout, stretches, endings, cells, deltas.parent, decay_, prefixes.factor});
    for (const auto& match : matches) endings[match.cell] = Number();
    if (prefixes.factor < 1 / kLargestFactor || prefixes.factor > kLargestFactor) {
      const Number factor = std::exchange(prefixes.factor, 1);
      for (Number& cell : prefixes.cells) cell = cell * factor;
    }
    return std::ssize(prefixes.cells);
  }

  // The same for the last child, after which the prefixes are not needed. An only child has none.
  Index conclude(const ChildBlocks& layout, Stretches stretches, Deltas deltas,
                 const Prefixes<Number>& prefixes) const {
    const auto matches = matches_in(layout, stretches);
    const Number one = 1, factor = prefixes.factor;
    const Number* const cells = prefixes.cells.empty() ? nullptr : prefixes.cells.data();
    for (const auto& match : matches) {
      const Number delta = entry_of(deltas.child, match.child);
      Number& sum = entry_of(deltas.parent, match.member);
      sum = sum + (cells ? delta * (one + factor * cells[match.cell]) : delta);
    }
    return std::ssize(matches);
  }

 private:
  static constexpr double kLargestFactor = 1e40;  // leaves most of a double's range to the sums

  static std::span<const ChildBlocks::Match> matches_in(const ChildBlocks& layout,
                                                        Stretches stretches) {
    if (stretches.empty()) return {};
    return {layout.matches.data() + stretches.front().first_match,
            layout.matches.data() + stretches.data()[stretches.size()].first_match};
  }

  double decay_;
  std::vector<Number> endings_;  // S(i, .) over the factor; zero between calls
};

}  // namespace pysom
