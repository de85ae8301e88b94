#include "maps/ward.hpp"

#include <numeric>

#include "common/parallel.hpp"

namespace pysom {

// By the nearest-neighbour chain, with Lance and Williams's update.
std::vector<Id> ward_merges(Matrix<const double> squared_distances,
                            std::span<const double> weights) {
  const Index n = std::ssize(weights);
  require(n > 0 && squared_distances.rows == n && squared_distances.cols == n,
          "each point needs one weight");
  std::vector<double> sizes(n), heights(n), storage(n * n);
  const double heaviest = std::ranges::max(weights);
  for (Index i = 0; i < n; ++i) sizes[i] = std::max(weights[i] / heaviest, 1e-100);
  const Matrix<double> costs(storage.data(), n, n);
  for (Index i = 0; i < n; ++i)
    for (Index j = 0; j < i; ++j) {
      costs[i][j] = costs[j][i] =
          squared_distances[i][j] * (sizes[i] * sizes[j] / (sizes[i] + sizes[j]));
      require(costs[i][j] >= 0 && costs[i][j] < 1e300, "a distance or weight is not finite");
    }
  struct Merge {
    double height;
    Id kept, absorbed;
  };
  std::vector<Merge> merges;
  std::vector<Id> alive(n), chain;
  std::iota(alive.begin(), alive.end(), 0);
  while (alive.size() > 1) {
    checkpoint();
    if (chain.empty()) chain.push_back(alive[0]);
    const Id last = chain.back(), previous = chain.size() > 1 ? chain.end()[-2] : kNone;
    Id nearest = previous != kNone ? previous : alive[alive[0] == last];
    for (Id other : alive)
      if (other != last && costs[last][other] < costs[last][nearest]) nearest = other;
    // Rounding can lead the chain back into itself; the pair is then as near as any.
    if (std::ranges::find(chain, nearest) == chain.end()) {
      chain.push_back(nearest);
      continue;
    }
    chain.erase(std::ranges::find(chain, nearest), chain.end());
    const Id kept = std::min(last, nearest), absorbed = std::max(last, nearest);
    const double cost = costs[kept][absorbed], a = sizes[kept], b = sizes[absorbed];
    heights[kept] = std::max({cost, heights[kept], heights[absorbed]});
    merges.push_back({heights[kept], kept, absorbed});
    std::erase(alive, absorbed);
    for (Id other : alive) {
      const double c = sizes[other];
      costs[kept][other] = costs[other][kept] =
          ((a + c) * costs[kept][other] + (b + c) * costs[absorbed][other] - c * cost) /
          (a + b + c);
    }
    sizes[kept] = a + b;
  }
  std::ranges::stable_sort(merges, {}, &Merge::height);
  std::vector<Id> pairs;
  for (const Merge& merge : merges) pairs.insert(pairs.end(), {merge.kept, merge.absorbed});
  return pairs;
}

}  // namespace pysom
