#include "maps/communities/leiden.hpp"

namespace pysom {
namespace {

// A move must gain this share of the node's volume, or rounding could send it to and fro.
constexpr double kLeastGain = 1e-10;
// Sweeps end with one that adds under this share to their gain: the next level is cheaper.
constexpr double kLeastProgress = 0.02;
constexpr int kMostSweeps = 30;
// Parts that leave more than this share of the nodes would make too many levels.
constexpr double kMostParts = 0.9;

// The highest of some worths, found without a branch: which is highest cannot be predicted.
struct Best {
  double worth;
  Id group = kNone;

  void offer(Id other, double other_worth) {
    group ^= (group ^ other) & -Id(other_worth > worth);
    worth = std::max(worth, other_worth);
  }
};

// One sweep in which each node that is still alone, and lighter than `heaviest`, may join a
// neighbour's part within its group, so parts stay connected. A part has the number of its first
// node, and the sum of its nodes' masses. A node joins the part of the highest positive
// worth(its mass, its weight to the part, the part's mass).
template <class Worth>
Partition join_neighbours(const Network& network, const Partition& groups,
                          std::vector<double> masses, double heaviest, Random& random, int threads,
                          Worth worth) {
  Partition parts = singletons(network.size());
  std::vector<char> is_joined(network.size());
  const auto propose = [&](Id node, Sweeps::Worker& worker) {
    const double mass = masses[node];
    if (is_joined[node] || mass >= heaviest) return Move{};
    const Id group = groups[node];
    Best best{0};
    worker.tally.sum(
        [&](auto add) {
          network.for_each_tie(node, [&](Id other, double weight) {
            __builtin_prefetch(&masses[parts[other]]);
            __builtin_prefetch(&groups[parts[other]]);
            add(parts[other], weight);
          });
        },
        [&](Id part, double weight) {
          best.offer(part, weight_if(groups[part] == group, worth(mass, weight, masses[part])));
        });
    return best.group == kNone ? Move{} : Move{node, node, best.group, mass};
  };
  const auto commit = [&](const Move& move, Sweeps::Worker&) {
    if (is_joined[move.node]) return;
    // If the chosen neighbour has just joined another part, the node follows it.
    const Id part = parts[move.to];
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
  // A group's volume is kept as a whole number of shares of the total, so that moves leave no
  // rounding behind and exactly the empty groups have none.
  constexpr double kShares = 0x1p61;
  const double per_total = 1 / std::max(network.total(), 1e-300);
  const auto shares_of = [&](double volume) { return 1 + Index(volume * per_total * kShares); };
  const auto price_of = [&](double volume) { return volume * (resolution_ / kShares); };
  std::vector<Index> shares(network.size());
  for (Id node = 0; node < network.size(); ++node)
    shares[groups[node]] += shares_of(network.volume(node));
  std::vector<Id> unused;
  for (Id group = 0; group < network.size(); ++group)
    if (shares[group] == 0) unused.push_back(group);

  const auto propose = [&](Id node, Sweeps::Worker& worker) {
    const Id own = groups[node];
    const double volume = network.volume(node), price = price_of(volume);
    double degree = 0, own_weight = 0;
    network.for_each_tie(node, [&](Id other, double weight) {
      const Id group = groups[other];
      __builtin_prefetch(&shares[group]);
      worker.tally.prefetch(group);
      degree += weight;
      own_weight += weight_if(group == own, weight);
    });
    const double staying =
        own_weight - price * double(shares[own] - shares_of(volume)) + kLeastGain * volume;
    // Most nodes are held by more than all their other ties together could offer.
    if (staying >= degree - own_weight) return Move{};
    // A new group, kNone, is worth 0. The node's own is offered too, but for less than staying.
    Best best{std::max(staying, 0.0)};
    worker.tally.sum(
        [&](auto add) {
          network.for_each_tie(node, [&](Id other, double weight) { add(groups[other], weight); });
        },
        [&](Id group, double weight) {
          best.offer(group, weight - price * double(shares[group]));
        });
    if (best.group == own || (best.group == kNone && staying >= 0)) return Move{};
    double weight_to_best = 0;
    network.for_each_tie(node, [&](Id other, double weight) {
      const bool is_in_best = groups[other] == best.group;
      weight_to_best += weight_if(is_in_best, weight);
      worker.mark(other, !is_in_best);
    });
    return Move{node, own, best.group, volume, weight_to_best - own_weight};
  };

  double gained = 0;
  const auto commit = [&](const Move& move, Sweeps::Worker& worker) {
    const bool is_new = move.to == kNone;
    const Index moved = shares_of(move.volume), left = shares[move.from] - moved;
    const Index joined = is_new ? 0 : shares[move.to];
    const double gain = move.links - price_of(move.volume) * double(joined - left);
    if (gain <= 0 || (is_new ? left : joined) == 0) return worker.mark(move.node);
    const Id to = is_new ? unused.back() : move.to;
    if (is_new) unused.pop_back();
    if (left == 0) unused.push_back(move.from);
    groups[move.node] = to;
    shares[to] = joined + moved;
    shares[move.from] = left;
    gained += 2 * gain * per_total;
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
  return join_neighbours(network, groups, std::move(volumes), network.total(), random_, threads_,
                         [&](double volume, double weight, double part_volume) {
                           return weight - scale * volume * part_volume;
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
  // Parts that have room count alike, so a few grow quickly; a full one is a last resort.
  const auto worth = [&](double, double weight, double size) {
    const double fullness = std::max(size / least_size, 1.0);
    return weight / (fullness * fullness);
  };
  Partition parts = join_neighbours(network, groups, sizes, least_size, random, threads, worth);
  renumber(parts);
  return parts;
}

}  // namespace pysom
