#pragma once
// The vectorised parts of the winner searches. As in common/simd.hpp, they take plain pointers.

#include "common/views.hpp"

namespace pysom::simd {

constexpr Index kFan = 8;  // units in a leaf, and children of a node
constexpr Index kMostLanes = 16;

// Prototypes in a tree of boxes. Leaf l holds places [l kFan, (l + 1) kFan), and node n of a level
// has the children [n kFan, (n + 1) kFan) of the level below. Level 0 is the leaves.
template <class T>
struct BoxTreeView {
  Index features;
  int height;             // the root's level
  const Index* counts;    // of the nodes on each level
  const T* const* boxes;  // for each level above 0: nodes x features x (low, high) x kFan
  const T* points;        // leaves x features x kFan
  const T* barred;        // for each place: 0, or infinity past the last unit
  const Id* units;        // for each place
};

// As many items as a vector has lanes, searched together.
template <class T>
struct Packet {
  const T* values;   // features x lanes
  const T* present;  // the same shape, 1 or 0; null if there are no gaps
  Index first_leaf;  // where their winners probably are
  // Results: the two nearest units, and the squared distances to them.
  Id *first, *second;
  T *least, *next;
};

template <class T>
struct SearchKernels {
  Index lanes;
  // Returns the number of leaves that it visited.
  Index (*search_packet)(const BoxTreeView<T>& tree, const Packet<T>& packet);
  // out (length x lanes) = scale times one row for each lane.
  void (*transpose)(const T* const* rows, Index length, T scale, T* out);
  // out = (x - centre) scale, with 0 for NaN. `present`, unless null, gets 1, with 0 for NaN.
  void (*centre_row)(const T* x, const T* centre, T scale, float* out, float* present,
                     Index length);
  // Over the cells of x that are not NaN.
  T (*squared_distance_present)(const T* x, const T* prototype, Index length);
  T (*count_present)(const T* x, Index length);
  // Where x is not NaN: out += weight x, and the `length` values after those += weight.
  void (*add_present)(double weight, const T* x, double* out, Index length);
  // A value that at least two scores do not exceed, and seldom more. `length` is a multiple of
  // kPad.
  T (*low_score)(const T* scores, Index length);
  // Writes the positions of the scores up to `limit`, and returns their number.
  Index (*select)(const T* scores, Index length, T limit, Id* positions);
};

template <class T>
const SearchKernels<T>& search_kernels();

}  // namespace pysom::simd
