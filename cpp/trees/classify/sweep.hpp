#pragma once
// The solver's inner loop: one sparse row against the weights of a few machines.
//
// A feature's weights in all those machines lie side by side, so that one vector operation serves
// them all, and the row is read once.

#include "common/views.hpp"

namespace pysom {

struct RowSweep {
  const SparseView<float>& features;
  Index row, coming;     // `coming` is fetched into the cache on the way
  float* weights;        // features x lanes, aligned
  const float* amounts;  // if not null, the row times each is added to its lane's weights
  float* scores;         // if not null, gets the row's score in each lane before that
};

using SweepFunction = void (*)(const RowSweep&);

// The quickest that the processor can run, for 1, 4 or 8 lanes.
SweepFunction sweep_for(int lanes);

}  // namespace pysom
