#pragma once
// The search for groups of high modularity: the Leiden method (Traag, Waltman and van Eck 2019),
// with a greedy refinement, and with single moves again at each level on the way back down.
//
// At resolution r, a group of volume V adds (weight inside - r V^2 / total) / total to modularity.

#include "maps/communities/sweeps.hpp"

namespace pysom {

class Search {
 public:
  Search(double resolution, Hash seed, int threads)
      : resolution_(resolution), random_(seed), threads_(threads) {}

  // Moves single nodes to better groups, until that gains little. Returns the modularity gained.
  double move_nodes(const Network& network, Partition& groups);

  // Moves ever larger parts of the groups, then smaller ones again, and last single nodes.
  // Returns the modularity gained.
  double move_parts(const Network& network, Partition& groups);

 private:
  Partition tight_parts(const Network& network, const Partition& groups);

  double resolution_;
  Random random_;
  int threads_;
};

// Parts in which each node under `least_size` has joined a neighbour of its group, if it has one:
// by the heaviest tie, if the part is not yet of that size.
Partition join_small_nodes(const Network& network, const Partition& groups,
                           const std::vector<double>& sizes, double least_size, Hash seed,
                           int threads);

}  // namespace pysom
