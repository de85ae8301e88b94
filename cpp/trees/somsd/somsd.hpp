#pragma once
// The steps of SOM-SD (Aiolli et al., section 3).
//
// An input vector is its label's features, then (x + 1, y + 1) of the winner in each slot. That
// moves the paper's padding (-1, -1) to zero, so a vector has few non-zeros.
//
// Slots past the codebook's are compared with the padding, which is what every prototype of a
// map trained with room for them would hold.

#include "maps/assignment.hpp"
#include "trees/somsd/node_inputs.hpp"

namespace pysom {

struct InputSpace {
  Grid grid;
  SparseView<double> label_features;  // a row for each label of the Forest
  double label_weight, slot_weight;   // of the two parts of a squared distance
};

template <class T>
Assignment assign_inputs(const NodeInputs& inputs, const InputSpace& space,
                         Matrix<const T> codebook, int threads);

void accumulate_inputs(const NodeInputs& inputs, const InputSpace& space,
                       const Assignment& assignment, std::span<const double> weights,
                       Matrix<double> tallies, Matrix<double> sums, int threads);

// Presents the items in the given order, each from its leaves up. Here `codebook` has a row
// for each feature, since a step touches few features of every unit.
void train_inputs_online(const NodeInputs& inputs, const InputSpace& space,
                         std::span<const Index> order, const OnlineStage& stage,
                         Matrix<double> codebook);

}  // namespace pysom
