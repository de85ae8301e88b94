#include "trees/words/linear.hpp"

#include <algorithm>
#include <cmath>

#include "common/simd.hpp"
#include "trees/words/kernels.hpp"

namespace pysom {
namespace {

using simd::kMixed, simd::kPanel;

// The row with zeros after it, mixed.
void mix_into(const float* row, Index length, Aligned<float>& mixed) {
  std::fill(std::copy_n(row, length, mixed.begin()), mixed.end(), 0.f);
  simd::transformer_kernels().mix(mixed.data(), std::ssize(mixed));
}

}  // namespace

Linear::Linear(Matrix<const float> weights, std::span<const float> bias, bool quantized)
    : inputs_(weights.cols), outputs_(weights.rows), bias_(round_up(outputs_, kPanel)) {
  require(inputs_ > 0 && outputs_ > 0 && std::ssize(bias) == outputs_,
          "a layer's weights and bias disagree in shape");
  std::ranges::copy(bias, bias_.begin());
  if (quantized && simd::transformer_kernels().multiply_quantized) {
    quantize(weights);
    return;
  }
  floats_.resize(stride() * inputs_);
  for (Index output = 0; output < outputs_; ++output) {
    float* column = floats_.data() + output / kPanel * kPanel * inputs_ + output % kPanel;
    for (Index at = 0; at < inputs_; ++at) column[at * kPanel] = weights[output][at];
  }
}

void Linear::quantize(Matrix<const float> weights) {
  const Index depth = round_up(inputs_, kMixed);
  bytes_.resize(stride() * depth);
  scales_.resize(stride());
  sums_.resize(stride());
  Aligned<float> mixed(depth);
  for (Index output = 0; output < outputs_; ++output) {
    mix_into(weights[output], inputs_, mixed);
    float most = 1e-20f;
    for (float value : mixed) most = std::max(most, std::abs(value));
    scales_[output] = most / 63 / 16;  // mixing made either side four times as long
    std::int8_t* column = bytes_.data() + output / kPanel * kPanel * depth + output % kPanel * 4;
    for (Index at = 0; at < depth; ++at) {
      const auto rounded = std::int8_t(std::lrint(mixed[at] * (63 / most)));
      column[at / 4 * 4 * kPanel + at % 4] = rounded;
      sums_[output] += rounded;
    }
  }
}

void Linear::apply(Matrix<const float> in, float* out) const {
  if (floats_.empty()) return apply_quantized(in, out);
  for (Index first = 0; first < stride(); first += kPanel)
    simd::multiply<float>(in, {floats_.data() + first * inputs_, inputs_, kPanel},
                          {out + first, in.rows, kPanel, stride()}, bias_.data() + first);
}

void Linear::apply_quantized(Matrix<const float> in, float* out) const {
  const auto& kernels = simd::transformer_kernels();
  const Index depth = round_up(inputs_, kMixed);
  const Buffer<std::uint8_t> rows(in.rows * depth);
  Aligned<float> mixed(depth), row_scales(in.rows);
  for (Index row = 0; row < in.rows; ++row) {
    mix_into(in[row], inputs_, mixed);
    row_scales[row] = kernels.quantize(mixed.data(), depth, rows.data() + row * depth);
  }
  for (Index first = 0; first < stride(); first += kPanel)
    kernels.multiply_quantized({rows.data(), row_scales.data(), bytes_.data() + first * depth,
                                sums_.data() + first, scales_.data() + first, bias_.data() + first,
                                out + first, in.rows, depth, stride()});
}

}  // namespace pysom
