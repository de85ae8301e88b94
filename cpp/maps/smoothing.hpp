#pragma once
// The representation step of every batch map.

#include "maps/grid.hpp"

namespace pysom {

// out[u] = the sum over v of h(u, v) values[v]. The Gaussian h is separable on both grids, so a
// column costs units x (rows + cols), not units^2.
void smooth(const Grid& grid, double radius, Matrix<const double> values, Matrix<double> out,
            int threads);

// prototypes[u] = smooth(sums)[u] / smooth(weights)[u]. A unit that no weight reaches keeps its
// prototype. The old prototype joins that mean with `inertia` times the mean smoothed weight.
template <class T>
void update_prototypes(const Grid& grid, double radius, Matrix<const double> sums,
                       std::span<const double> weights, double inertia, Matrix<T> prototypes,
                       int threads);

// The sum over items x and units u of weight h(winner, u) |x - prototypes[u]|^2, from the tallies
// and sums by winner. `metric` weighs each feature's part of a squared distance.
template <class T>
double neighbourhood_energy(const Grid& grid, double radius, Matrix<const double> tallies,
                            Matrix<const double> sums, Matrix<const T> prototypes,
                            std::span<const double> metric, int threads);

}  // namespace pysom
