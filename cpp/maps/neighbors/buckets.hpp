#pragma once
// The neighbours of dense queries among a few buckets of points.
//
// One float product gives a lower bound on each distance that allows for all rounding, and the
// points that it leaves a chance are measured. So the result is exact within those buckets. Both
// factors are taken from the bucket's centre, which keeps the bound tight however wide the data
// are.

#include "maps/neighbors/lists.hpp"

namespace pysom {

// `probes` has, for each query, the different buckets to search.
template <class T>
void search_buckets(Matrix<const T> points, std::span<const Id> bucket_of_points,
                    Matrix<const T> centres, Matrix<const T> queries, Matrix<const Id> probes,
                    const NeighborLists& lists, int threads);

}  // namespace pysom
