#pragma once
// A transformer's linear layer, in floats or in 8-bit whole numbers, which are faster.
//
// Each row of the input and of the weights is then rounded on a scale of its own. A few of a
// transformer's values are far larger than the rest and would leave them no digits, so both sides
// are first mixed by one orthogonal matrix, which does not change their product (Ashkboos et al.
// 2024, QuaRot).

#include "common/aligned.hpp"
#include "common/views.hpp"

namespace pysom {

class Linear {
 public:
  // `weights` has a row for each output. Floats are used anyway where they are as fast.
  Linear(Matrix<const float> weights, std::span<const float> bias, bool quantized);

  Index inputs() const { return inputs_; }
  Index outputs() const { return outputs_; }
  // The outputs, and the zeros after them that `apply` writes too.
  Index stride() const { return std::ssize(bias_); }

  void apply(Matrix<const float> in, float* out) const;

 private:
  void quantize(Matrix<const float> weights);
  void apply_quantized(Matrix<const float> in, float* out) const;

  Index inputs_, outputs_;
  Aligned<float> bias_;
  // One of these two holds the weights, in panels of columns.
  Aligned<float> floats_;
  Aligned<std::int8_t> bytes_;
  Aligned<float> scales_;
  Aligned<std::int32_t> sums_;
};

}  // namespace pysom
