#pragma once
// The exact winner search for items of a few columns.
//
// Prototypes go into a tree of boxes. Items that had nearby winners are searched together, one in
// each lane of a vector, and skip every box that is too far from all of them.

#include "maps/assignment.hpp"

namespace pysom {

template <class T>
Assignment assign_narrow(Matrix<const T> items, bool has_gaps, Matrix<const T> codebook,
                         std::span<const Id> hints, int threads);

}  // namespace pysom
