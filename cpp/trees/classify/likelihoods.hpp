#pragma once
// Naive Bayes for items whose classes are uncertain, each judged by the words of the others.

#include "common/views.hpp"

namespace pysom {

// Item i has words[i][j] of word j, and is of class c with the share shares[i][c]. A class draws a
// word from its own members `odds` times as often as from all items. Fills `out` (items, classes)
// with each item's log-likelihood, up to a constant for each item, its own words being taken out
// of the classes' counts.
void left_out_likelihoods(const SparseView<float>& words, Matrix<const float> shares, float odds,
                          Matrix<float> out, int threads);

}  // namespace pysom
