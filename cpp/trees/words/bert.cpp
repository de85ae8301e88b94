#include "trees/words/bert.hpp"

#include <algorithm>
#include <cmath>

#include "common/simd.hpp"
#include "trees/words/kernels.hpp"

namespace pysom {
namespace {

constexpr Index kRowsAtOnce = 96;  // whose widened states stay in the processor's cache

void add_and_normalise(const Linear& linear, const LayerNorm& norm, Matrix<const float> in,
                       float* scratch, Matrix<float> states) {
  linear.apply(in, scratch);
  for (Index row = 0; row < states.rows; ++row) {
    float* state = states[row];
    const float* change = scratch + row * linear.stride();
    for (Index at = 0; at < states.cols; ++at) state[at] += change[at];
    norm.apply(state);
  }
}

}  // namespace

void LayerNorm::apply(float* row) const {
  const Index size = std::ssize(scale);
  float sums[16] = {}, total = 0;  // sixteen chains of additions, which the compiler vectorises
  Index done = 0;
  for (; done + 16 <= size; done += 16)
    for (int lane = 0; lane < 16; ++lane) sums[lane] += row[done + lane];
  for (; done < size; ++done) total += row[done];
  for (float sum : sums) total += sum;
  const float mean = total / float(size);
  for (Index at = 0; at < size; ++at) row[at] -= mean;
  const float variance = simd::kernels<float>().dot(row, row, size) / float(size);
  const float factor = 1 / std::sqrt(variance + epsilon);
  for (Index at = 0; at < size; ++at) row[at] = row[at] * factor * scale[at] + shift[at];
}

Bert::Bert(LayerNorm norm, std::vector<BertLayer> layers, Index n_heads)
    : norm_(std::move(norm)),
      layers_(std::move(layers)),
      size_(std::ssize(norm_.scale)),
      n_heads_(n_heads) {
  const auto fits = [&](const LayerNorm& each) {
    return std::ssize(each.scale) == size_ && std::ssize(each.shift) == size_;
  };
  const auto maps = [](const Linear& linear, Index inputs, Index outputs) {
    return linear.inputs() == inputs && linear.outputs() == outputs;
  };
  bool agree = size_ > 0 && n_heads > 0 && size_ % n_heads == 0 && fits(norm_) && !layers_.empty();
  for (const BertLayer& layer : layers_) {
    const Index wide = layers_[0].widened.outputs();
    agree &= maps(layer.roles, size_, 3 * size_) && maps(layer.attended, size_, size_) &&
             maps(layer.widened, size_, wide) && maps(layer.narrowed, wide, size_) &&
             fits(layer.first_norm) && fits(layer.second_norm);
  }
  require(agree, "the model's weights disagree in shape");
}

void Bert::attend(Matrix<const float> roles, Matrix<float> out) const {
  const Index length = roles.rows, padded = round_up(length, 16), width = size_ / n_heads_;
  const Index step = std::min(length, Index(24));
  // One head's keys and values lie together, or they would crowd a few sets of the cache.
  Aligned<float> keys(width * padded), values(length * width), scores(step * padded);
  for (Index first = 0; first < size_; first += width) {
    for (Index token = 0; token < length; ++token) {
      const float* key = roles[token] + size_ + first;
      for (Index at = 0; at < width; ++at) keys[at * padded + token] = key[at];
      std::copy_n(key + size_, width, values.data() + token * width);
    }
    for (Index token = 0; token < length; token += step) {
      const Index rows = std::min(step, length - token);
      simd::multiply<float>(roles.block(token, first, rows, width), {keys.data(), width, padded},
                            {scores.data(), rows, padded});
      for (Index row = 0; row < rows; ++row)
        simd::transformer_kernels().softmax(scores.data() + row * padded, length,
                                            1 / std::sqrt(float(width)));
      simd::multiply<float>({scores.data(), rows, length, padded}, {values.data(), length, width},
                            out.block(token, first, rows, width));
    }
  }
}

void Bert::run(Matrix<float> states, std::span<const Index> offsets) const {
  require(states.cols == size_, "the states have another size than the model");
  require_offsets(offsets, states.rows);
  const BertLayer& any = layers_[0];
  const Index n = states.rows, wide_stride = any.widened.stride();
  const Buffer<float> role_values(n * any.roles.stride()), mixed_values(n * size_);
  const Buffer<float> wide(kRowsAtOnce * wide_stride), change(kRowsAtOnce * any.attended.stride());
  const Matrix<float> roles(role_values.data(), n, 3 * size_, any.roles.stride());
  const Matrix<float> mixed(mixed_values.data(), n, size_);

  for (Index row = 0; row < n; ++row) norm_.apply(states[row]);
  for (const BertLayer& layer : layers_) {
    layer.roles.apply(states, roles.data);
    for (Index text = 0; text + 1 < std::ssize(offsets); ++text) {
      const Index first = offsets[text], length = offsets[text + 1] - first;
      attend(roles.block(first, 0, length, roles.cols), mixed.block(first, 0, length, size_));
    }
    for (Index first = 0; first < n; first += kRowsAtOnce) {
      const Index rows = std::min(kRowsAtOnce, n - first);
      const Matrix<float> own = states.block(first, 0, rows, size_);
      add_and_normalise(layer.attended, layer.first_norm, mixed.block(first, 0, rows, size_),
                        change.data(), own);
      layer.widened.apply(own, wide.data());
      simd::transformer_kernels().gelu(wide.data(), rows * wide_stride);
      add_and_normalise(layer.narrowed, layer.second_norm,
                        {wide.data(), rows, layer.narrowed.inputs(), wide_stride}, change.data(),
                        own);
    }
  }
}

}  // namespace pysom
