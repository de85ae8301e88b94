#include "maps/communities/merging.hpp"

#include <Eigen/Core>
#include <queue>

#include "common/parallel.hpp"

namespace pysom {
namespace {

struct WardCost {
  using Means = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Means means;
  std::vector<double> sizes;

  double operator()(Id first, Id second, double) const {
    return (means.row(first) - means.row(second)).squaredNorm() /
           (1 / sizes[first] + 1 / sizes[second]);
  }
  void merge(Id kept, Id absorbed) {
    sizes[kept] += sizes[absorbed];
    means.row(kept) +=
        float(sizes[absorbed] / sizes[kept]) * (means.row(absorbed) - means.row(kept));
  }
};

struct TieCost {
  std::vector<double> volumes;

  double operator()(Id first, Id second, double weight) const {
    return volumes[first] * volumes[second] / weight;
  }
  void merge(Id kept, Id absorbed) { volumes[kept] += volumes[absorbed]; }
};

// Each cluster offers its cheapest merge. An offer lapses when either side changes; a new cluster
// makes its own, so the cheapest merge of all is always among those on offer.
template <class Cost>
class Merger {
 public:
  Merger(const Network& network, std::span<const Id> groups, Cost cost)
      : cost_(std::move(cost)),
        parents_(singletons(network.size())),
        ties_(network.size()),
        changed_at_(network.size()) {
    require(std::ssize(groups) == network.size(), "each vertex needs a group");
    tally_.reserve(network.size());
    for (Id node = 0; node < network.size(); ++node)
      network.for_each_tie(node, [&](Id other, double weight) {
        if (groups[other] == groups[node]) ties_[node].emplace_back(other, weight);
      });
    for (Id node = 0; node < network.size(); ++node) make_offer(node);
  }

  std::vector<Id> run() {
    std::vector<Id> merges;
    while (!offers_.empty()) {
      const Offer offer = offers_.top();
      offers_.pop();
      if (changed_at_[offer.cluster] > offer.made_at) continue;
      if (changed_at_[offer.partner] > offer.made_at) {
        make_offer(offer.cluster);
        continue;
      }
      const auto [kept, absorbed] = std::minmax(offer.cluster, offer.partner);
      merge(kept, absorbed);
      merges.insert(merges.end(), {kept, absorbed});
    }
    return merges;
  }

 private:
  using Ties = std::vector<std::pair<Id, double>>;
  struct Offer {
    double cost;
    Id cluster, partner;
    Index made_at;
    auto operator<=>(const Offer&) const = default;
  };

  Id root_of(Id node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }

  void make_offer(Id cluster) {
    checkpoint();
    Offer best{0, cluster, kNone, ++clock_};
    Ties distinct;
    tally_.sum(
        [&](auto add) {
          for (const auto& [other, weight] : ties_[cluster]) add(root_of(other), weight);
        },
        [&](Id other, double weight) {
          if (other == cluster) return;
          distinct.emplace_back(other, weight);
          const double cost = cost_(cluster, other, weight);
          if (best.partner != kNone && cost >= best.cost) return;
          best.cost = cost;
          best.partner = other;
        });
    ties_[cluster] = std::move(distinct);
    if (best.partner != kNone) offers_.push(best);
  }

  void merge(Id kept, Id absorbed) {
    cost_.merge(kept, absorbed);
    parents_[absorbed] = kept;
    const Ties gained = std::move(ties_[absorbed]);
    ties_[kept].insert(ties_[kept].end(), gained.begin(), gained.end());
    changed_at_[kept] = changed_at_[absorbed] = ++clock_;
    make_offer(kept);
  }

  Cost cost_;
  Partition parents_;
  std::vector<Ties> ties_;
  std::vector<Index> changed_at_;
  Tally tally_;
  Index clock_ = 0;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers_;
};

}  // namespace

std::vector<Id> merge_along_ties(const Network& network, std::span<const Id> groups,
                                 Matrix<const float> points, std::span<const double> sizes) {
  require(points.rows == network.size() && std::ssize(sizes) == network.size(),
          "each vertex needs a point and a size");
  WardCost cost{Eigen::Map<const WardCost::Means>(points.data, points.rows, points.cols),
                {sizes.begin(), sizes.end()}};
  return Merger(network, groups, std::move(cost)).run();
}

std::vector<Id> merge_strongest_ties(const Network& network, std::span<const Id> groups) {
  TieCost cost;
  for (Id node = 0; node < network.size(); ++node) cost.volumes.push_back(network.volume(node));
  return Merger(network, groups, std::move(cost)).run();
}

}  // namespace pysom
