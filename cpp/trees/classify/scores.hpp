#pragma once
// The decision values of a linear model.

#include "common/views.hpp"

namespace pysom {

// (items, machines), without intercepts. Feature f has the row weight_rows[f] of `weights`, whose
// columns are sorted; or no weight if that is kNone.
std::vector<double> linear_scores(const SparseView<float>& features,
                                  std::span<const Id> weight_rows, const SparseView<float>& weights,
                                  int threads);

}  // namespace pysom
