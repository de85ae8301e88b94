#include "graphs/merging.hpp"

#include <Eigen/Core>
#include <queue>

#include "common/parallel.hpp"

namespace pysom {
namespace {

// Each cluster offers its cheapest merge. An offer lapses when either side changes; a new cluster
// makes its own, so the cheapest merge of all is always among those on offer.
class Merger {
 public:
  Merger(const Network& network, std::span<const Id> groups, Matrix<const float> points,
         std::span<const double> sizes)
      : means_(Eigen::Map<const Means>(points.data, points.rows, points.cols)),
        sizes_(sizes.begin(), sizes.end()),
        parents_(singletons(network.size())),
        neighbours_(network.size()),
        changed_at_(network.size()),
        seen_at_(network.size(), -1) {
    for (Id node = 0; node < network.size(); ++node)
      network.for_each_tie(node, [&](Id other, double) {
        if (groups[other] == groups[node]) neighbours_[node].push_back(other);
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
  using Means = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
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
    seen_at_[cluster] = clock_;
    std::vector<Id> distinct;
    for (Id neighbour : neighbours_[cluster]) {
      const Id other = root_of(neighbour);
      if (std::exchange(seen_at_[other], clock_) == clock_) continue;
      distinct.push_back(other);
      const double cost = (means_.row(cluster) - means_.row(other)).squaredNorm() /
                          (1 / sizes_[cluster] + 1 / sizes_[other]);
      if (best.partner != kNone && cost >= best.cost) continue;
      best.cost = cost;
      best.partner = other;
    }
    neighbours_[cluster] = std::move(distinct);
    if (best.partner != kNone) offers_.push(best);
  }

  void merge(Id kept, Id absorbed) {
    sizes_[kept] += sizes_[absorbed];
    means_.row(kept) +=
        float(sizes_[absorbed] / sizes_[kept]) * (means_.row(absorbed) - means_.row(kept));
    parents_[absorbed] = kept;
    const std::vector<Id> gained = std::move(neighbours_[absorbed]);
    neighbours_[kept].insert(neighbours_[kept].end(), gained.begin(), gained.end());
    changed_at_[kept] = changed_at_[absorbed] = ++clock_;
    make_offer(kept);
  }

  Means means_;
  std::vector<double> sizes_;
  Partition parents_;
  std::vector<std::vector<Id>> neighbours_;
  std::vector<Index> changed_at_, seen_at_;
  Index clock_ = 0;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers_;
};

}  // namespace

std::vector<Id> merge_along_ties(const Network& network, std::span<const Id> groups,
                                 Matrix<const float> points, std::span<const double> sizes) {
  const Index size = network.size();
  require(std::ssize(groups) == size && points.rows == size && std::ssize(sizes) == size,
          "each vertex needs a group, a point and a size");
  return Merger(network, groups, points, sizes).run();
}

}  // namespace pysom
