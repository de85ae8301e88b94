#include "graphs/leiden.hpp"

namespace pysom {
namespace {

// A move must gain this share of the node's volume, or rounding could send it to and fro.
constexpr double kLeastGain = 1e-10;
// Sweeps end with one that adds under this share to their gain: the next level is cheaper.
constexpr double kLeastProgress = 0.02;
constexpr int kMostSweeps = 30;
// Parts that leave more than this share of the nodes would make too many levels.
constexpr double kMostParts = 0.9;

std::vector<double> volumes_of(const Network& network, const Partition& groups) {
  std::vector<double> volumes(network.size());
  for (Id node = 0; node < network.size(); ++node) volumes[groups[node]] += network.volume(node);
  return volumes;
}

// One sweep in which each node that is still alone may join a neighbour's part within its group,
// so parts stay connected. A part has the number of its first node and a mass, the sum of its
// nodes'. worth(node, weight, mass) rates a part; a node joins the best that rates above 0.
template <class Worth>
Partition join_neighbours(const Network& network, const Partition& groups,
                          std::vector<double> masses, Random& random, int threads, Worth worth) {
  Partition parts = singletons(network.size());
  std::vector<char> is_joined(network.size());
  const auto propose = [&](Id node, Sweeps::Worker& worker) {
    if (is_joined[node]) return Move{};
    const Id group = groups[node];
    Id best = kNone;
    double best_worth = 0, best_weight = 0;
    worker.tally.sum(
        [&](auto add) {
          network.for_each_tie(node, [&](Id other, double weight) { add(parts[other], weight); });
        },
        [&](Id part, double weight) {
          const double value = worth(node, weight, masses[part]) * (groups[part] == group);
          if (value <= best_worth) return;
          best = part;
          best_worth = value;
          best_weight = weight;
        });
    return best == kNone ? Move{} : Move{node, node, best, masses[node], best_weight};
  };
  const auto commit = [&](const Move& move, Sweeps::Worker&) {
    // If the chosen neighbour has just joined another part, the node follows it.
    const Id part = parts[move.to];
    if (is_joined[move.node] || !(worth(move.node, move.links, masses[part]) > 0)) return;
    parts[move.node] = part;
    masses[part] += move.volume;
    is_joined[part] = true;
  };
  Sweeps(network, random, threads).sweep(propose, commit);
  return parts;
}

Partition groups_of_parts(const Partition& groups, const Partition& parts, Index n_parts) {
  Partition result(n_parts);
  for (Index node = 0; node < std::ssize(groups); ++node) result[parts[node]] = groups[node];
  return result;
}

}  // namespace

double Search::move_nodes(const Network& network, Partition& groups) {
  if (network.n_ties() == 0) return 0;
  std::vector<double> volumes = volumes_of(network, groups);
  std::vector<Id> sizes(network.size()), unused;
  for (Id group : groups) ++sizes[group];
  for (Id group = 0; group < network.size(); ++group)
    if (sizes[group] == 0) unused.push_back(group);
  const auto price_of = [&](double volume) { return resolution_ * (volume / network.total()); };

  const auto propose = [&](Id node, Sweeps::Worker& worker) {
    const Id own = groups[node];
    const double volume = network.volume(node), price = price_of(volume);
    double own_weight = 0;
    network.for_each_tie(
        node, [&](Id other, double weight) { own_weight += weight * (groups[other] == own); });
    const double staying = own_weight - price * (volumes[own] - volume) + kLeastGain * volume;
    // Most nodes are held by more than all their other ties together could offer.
    if (staying >= network.degrees()[node] - own_weight) return Move{};
    // kNone is a new group, which is worth 0.
    Id best = staying < 0 && sizes[own] > 1 ? kNone : own;
    double best_worth = std::max(staying, 0.0), best_weight = 0;
    worker.tally.sum(
        [&](auto add) {
          network.for_each_tie(node, [&](Id other, double weight) { add(groups[other], weight); });
        },
        [&](Id group, double weight) {
          const double worth = weight - price * volumes[group];
          if (worth <= best_worth || group == own) return;
          best = group;
          best_worth = worth;
          best_weight = weight;
        });
    if (best == own) return Move{};
    network.for_each_tie(node,
                         [&](Id other, double) { worker.mark(other, groups[other] != best); });
    return Move{node, own, best, volume, best_weight - own_weight};
  };

  double gained = 0;
  const auto commit = [&](const Move& move, Sweeps::Worker& worker) {
    const bool is_new = move.to == kNone;
    const double rise = (is_new ? 0 : volumes[move.to]) - (volumes[move.from] - move.volume);
    const double gain = move.links - price_of(move.volume) * rise;
    if (gain <= 0 || (is_new ? sizes[move.from] == 1 : sizes[move.to] == 0))
      return worker.mark(move.node);
    const Id to = is_new ? unused.back() : move.to;
    if (is_new) unused.pop_back();
    groups[move.node] = to;
    volumes[to] += move.volume;
    ++sizes[to];
    volumes[move.from] -= move.volume;
    if (--sizes[move.from] == 0) {
      volumes[move.from] = 0;
      unused.push_back(move.from);
    }
    gained += 2 * gain / network.total();
  };

  Sweeps sweeps(network, random_, threads_);
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    const double before = gained;
    sweeps.sweep(propose, commit);
    if (gained - before <= kLeastProgress * gained) break;
  }
  return gained;
}

Partition Search::tight_parts(const Network& network, const Partition& groups) {
  std::vector<double> volumes(network.size());
  for (Id node = 0; node < network.size(); ++node) volumes[node] = network.volume(node);
  const double scale = resolution_ / network.total();
  return join_neighbours(network, groups, std::move(volumes), random_, threads_,
                         [&](Id node, double weight, double volume) {
                           return weight - scale * network.volume(node) * volume;
                         });
}

double Search::move_parts(const Network& network, Partition& groups) {
  if (network.n_ties() == 0) return 0;
  renumber(groups);
  Partition parts = tight_parts(network, groups);
  Index n_parts = renumber(parts);
  if (n_parts > kMostParts * network.size()) {
    parts = groups;
    n_parts = renumber(parts);
  }
  if (n_parts == network.size()) return 0;
  double gained = 0;
  {
    const Network coarse = network.contracted(parts, n_parts, threads_);
    Partition coarse_groups = groups_of_parts(groups, parts, n_parts);
    gained += move_nodes(coarse, coarse_groups);
    gained += move_parts(coarse, coarse_groups);
    for (Id node = 0; node < network.size(); ++node) groups[node] = coarse_groups[parts[node]];
  }
  return gained > 0 ? gained + move_nodes(network, groups) : 0;
}

Partition join_small_nodes(const Network& network, const Partition& groups,
                           const std::vector<double>& sizes, double least_size, Hash seed,
                           int threads) {
  require(std::ssize(sizes) == network.size(), "each vertex needs a size");
  Random random(seed);
  Partition parts = join_neighbours(network, groups, sizes, random, threads,
                                    [&](Id node, double weight, double size) {
                                      return sizes[node] < least_size ? weight / size : 0;
                                    });
  renumber(parts);
  return parts;
}

}  // namespace pysom
