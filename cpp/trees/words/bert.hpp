#pragma once
// BERT's encoder (Devlin et al. 2019). The tokens of several texts lie one after another, without
// padding, and a text's result does not depend on the others.

#include "trees/words/linear.hpp"

namespace pysom {

struct LayerNorm {
  std::vector<float> scale, shift;
  float epsilon;

  void apply(float* row) const;
};

struct BertLayer {
  Linear roles;  // the queries, keys and values, side by side
  Linear attended;
  LayerNorm first_norm;
  Linear widened, narrowed;
  LayerNorm second_norm;
};

class Bert {
 public:
  Bert(LayerNorm norm, std::vector<BertLayer> layers, Index n_heads);

  // In place, from each token's summed embeddings to its last state. Text i has the rows from
  // offsets[i] to the next.
  void run(Matrix<float> states, std::span<const Index> offsets) const;

 private:
  void attend(Matrix<const float> roles, Matrix<float> out) const;

  LayerNorm norm_;
  std::vector<BertLayer> layers_;
  Index size_, n_heads_;
};

}  // namespace pysom
