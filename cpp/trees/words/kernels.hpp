#pragma once
// The inner loops of a transformer, compiled once for each instruction set; see common/simd.hpp.
// Every row is worked on alone, so its result does not depend on the others.

#include "common/views.hpp"

namespace pysom::simd {

constexpr Index kMixed = 128;  // rows to be mixed or quantized have a multiple of this length
constexpr Index kPanel = 64;   // columns of quantized weights that lie together

// out = (row_scales x column_scales) (rows - 128) weights + bias, for one panel of weights.
struct QuantizedProduct {
  const std::uint8_t* rows;  // n_rows x depth
  const float* row_scales;
  const std::int8_t* weights;       // depth / 4 x kPanel x 4, each from -63 to 63
  const std::int32_t* column_sums;  // of the weights
  const float *column_scales, *bias;
  float* out;
  Index n_rows, depth, out_stride;
};

struct TransformerKernels {
  // A Walsh-Hadamard transform of groups of 16 values, which makes a row four times as long.
  void (*mix)(float* row, Index length);
  // out = 128 + row / scale, rounded, for the least scale that fits. Returns the scale.
  float (*quantize)(const float* row, Index length, std::uint8_t* out);
  // Null where whole numbers are no faster than floats.
  void (*multiply_quantized)(const QuantizedProduct& product);
  // The length is a multiple of 16.
  void (*gelu)(float* row, Index length);
  // Of factor times the first `length` values. The rest, up to a multiple of 16, is overwritten.
  void (*softmax)(float* row, Index length, float factor);
};

const TransformerKernels& transformer_kernels();

}  // namespace pysom::simd
