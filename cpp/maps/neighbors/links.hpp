#pragma once
// Better neighbours, from the neighbours of neighbours (after Dong, Charikar and Li 2011).

#include <atomic>

#include "common/parallel.hpp"
#include "maps/neighbors/lists.hpp"
#include "maps/neighbors/rulers.hpp"

namespace pysom {

// For each point, its neighbours and then up to as many points that have it for theirs, those
// first that rank it highest. Free places hold kNone.
inline std::vector<Id> links_both_ways(Matrix<const Id> neighbors) {
  const Index count = neighbors.cols;
  require_ids({neighbors.data, std::size_t(neighbors.rows * count)}, neighbors.rows,
              "a neighbour is out of range");
  std::vector<Id> storage(neighbors.rows * 2 * count, kNone), filled(neighbors.rows, Id(count));
  const Matrix<Id> links(storage.data(), neighbors.rows, 2 * count);
  for (Index rank = 0; rank < count; ++rank)
    for (Id point = 0; point < neighbors.rows; ++point) {
      const Id other = links[point][rank] = neighbors[point][rank];
      if (filled[other] < 2 * count &&
          std::count(neighbors[other], neighbors[other + 1], point) == 0)
        links[other][filled[other]++] = point;
    }
  return storage;
}

// The buckets that each query has been compared with, if any.
struct Searched {
  std::span<const Id> bucket_of_points;
  Matrix<const Id> probes;
};

// Measures the links of each point in a query's list, until no new one joins. The queries are
// those of `order`. Returns for each how many joined.
template <class AnyRuler>
std::vector<Id> follow_links(const AnyRuler& model, Matrix<const Id> links,
                             const Searched& searched, std::span<const Id> order,
                             const NeighborLists& lists, int threads) {
  const Index n_points = model.n_points(), width = lists.points.cols;
  const bool has_buckets = !searched.bucket_of_points.empty();
  lists.validate(model.n_queries(), n_points);
  require_ids(order, model.n_queries(), "a query is out of range");
  require(links.rows == n_points && (!lists.is_own || model.n_queries() == n_points) &&
              (!has_buckets || (std::ssize(searched.bucket_of_points) == n_points &&
                                searched.probes.rows == model.n_queries())),
          "the links or buckets do not fit the points");
  require_ids(searched.bucket_of_points, n_points, "a bucket is out of range");
  require_ids({searched.probes[0], searched.probes[searched.probes.rows]}, n_points,
              "a bucket is out of range");

  // Each holds the last query for which a point was measured or followed, or a bucket searched.
  struct Scratch {
    std::vector<Id> measured, followed, probed, fresh;
  };
  std::vector<AnyRuler> rulers(std::max(threads, 1), model);
  PerWorker<Scratch> scratch(threads);
  std::vector<Id> n_joined(order.size());
  parallel_blocks(std::ssize(order), 256, threads, [&](Index begin, Index end, int worker) {
    // Clang 14's lambdas cannot capture structured bindings.
    Scratch& own = scratch[worker];
    auto &measured = own.measured, &followed = own.followed, &probed = own.probed;
    auto& fresh = own.fresh;
    for (auto* marks : {&measured, &followed, &probed}) marks->resize(n_points, kNone);
    for (Index at = begin; at < end; ++at) {
      const Id query = order[at];
      const auto follow = [&](Id point) {
        if (point == kNone || std::exchange(followed[point], query) == query) return;
        for (Id other : std::span(links[point], links.cols)) {
          if (other == kNone) break;
          if (has_buckets && probed[searched.bucket_of_points[other]] == query) continue;
          if (std::exchange(measured[other], query) != query) fresh.push_back(other);
        }
      };
      const std::span<const Id> list(lists.points[query], width);
      for (Id point : list)
        if (point != kNone) {
          measured[point] = query;
          __builtin_prefetch(links[point]);
        }
      for (Index j = 0; has_buckets && j < searched.probes.cols; ++j)
        probed[searched.probes[query][j]] = query;
      rulers[worker].aim(query);
      if (lists.is_own) follow(query);
      while (std::ranges::for_each(list, follow), !fresh.empty()) {
        n_joined[at] += Id(offer_all(rulers[worker], fresh, query, lists));
        fresh.clear();
      }
    }
  });
  return n_joined;
}

}  // namespace pysom
