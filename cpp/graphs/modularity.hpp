#pragma once

#include "graphs/graph.hpp"

namespace pysom {

// Moves single vertices to a neighbour's group for as long as that raises modularity.
std::vector<Id> refine_groups(const Graph& graph, std::vector<Id> groups, Index n_groups);

}  // namespace pysom
