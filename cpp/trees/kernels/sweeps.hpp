#pragma once
// The inner loop of subsequences.hpp: a decayed running sum along the children of each member.

#include "trees/kernels/child_blocks.hpp"
#include "trees/kernels/log_number.hpp"

namespace pysom {

// `values` ends with a spare entry, which stands for all members past it, and for kNone.
template <class T>
T& entry_of(std::span<T> values, Id member) {
  return values[std::min(unsigned(member), unsigned(values.size() - 1))];
}

// Adds to each of `cells` the `endings` before it in its member, times the decay for each child
// between them; and to each of `sums` its member's endings, times `factor`.
template <class Number>
struct Sweep {
  const ChildBlocks& layout;
  std::span<const ChildBlocks::Stretch> stretches;
  const Number* endings;
  Number* cells;
  std::span<Number> sums;
  Number decay, factor;
};

void run(const Sweep<double>& sweep);
void run(const Sweep<LogNumber>& sweep);

}  // namespace pysom
