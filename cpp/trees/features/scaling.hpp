#pragma once
// From counts to the features that a model sees.

#include "common/views.hpp"

namespace pysom {

enum class Damping : std::uint8_t {
  kLog,   // min(count, 1) + repeats log(max(count, 1))
  kRoot,  // the square root
  kLinear,
};

struct ScaledBlock {
  SparseView<float> counts;
  Damping damping;
  float repeats;
  std::span<const float> factors;  // for each column; or empty
  float length;
};

// The blocks side by side. Counts are damped and multiplied by their factors, and each block of
// each row is then scaled to its length. Entries keep their order.
Sparse<float> scale_blocks(std::span<const ScaledBlock> blocks, int threads);

// The Gram matrices of up to four scalings of the same counts, found in one pass. Each is its
// lower triangle, row by row.
std::vector<float> packed_grams(std::span<const ScaledBlock> scalings);

}  // namespace pysom
