#include "maps/communities/network.hpp"

#include <atomic>
#include <numeric>

#include "common/sparse_rows.hpp"

namespace pysom {
namespace {

constexpr Index kTiesInTask = 4096;

}  // namespace

Index renumber(Partition& groups) {
  std::vector<Id> numbers(groups.size(), kNone);
  Id count = 0;
  for (Id& group : groups) {
    const bool is_new = numbers[group] == kNone;
    group = numbers[group] = is_new ? count : numbers[group];
    count += is_new;
  }
  return count;
}

Partition singletons(Index n_nodes) {
  Partition groups(n_nodes);
  std::iota(groups.begin(), groups.end(), 0);
  return groups;
}

Network::Network(const SparseView<double>& adjacency, int threads)
    : starts_(adjacency.offsets.data()),
      ends_(starts_ + 1),
      others_(adjacency.columns.data()),
      weights_(adjacency.values.data()),
      degrees_(adjacency.rows()),
      inside_(adjacency.rows()),
      volumes_(adjacency.rows()),
      n_ties_(std::ssize(adjacency.columns)) {
  require(adjacency.rows() == adjacency.n_columns, "the adjacency matrix is not square");
  std::atomic<bool> is_weighted = false;
  parallel_blocks(size(), 16 * block(), threads, [&](Index begin, Index end, int) {
    bool is_valid = true, is_plain = true;
    for (Index node = begin; node < end; ++node) {
      double degree = 0;
      for (Index at = starts_[node]; at < ends_[node]; ++at) {
        const double weight = weights_[at];
        if (weight != 1) {
          is_plain = false;
          is_valid &= weight > 0 && weight < 1e150;
        }
        if (others_[at] == node)
          inside_[node] += 2 * weight;
        else
          degree += weight;
      }
      degrees_[node] = degree;
      volumes_[node] = degree + inside_[node];
    }
    require(is_valid, "a stored weight is zero, negative, not finite or beyond 1e150");
    if (!is_plain) is_weighted = true;
  });
  if (!is_weighted) weights_ = nullptr;
  for (Id node = 0; node < size(); ++node) total_ += volume(node);
}

Index Network::block() const {
  constexpr Index kTiesForNode = 4;  // what a node costs, apart from its ties
  return 1 + kTiesInTask / (kTiesForNode + n_ties_ / std::max<Index>(size(), 1));
}

Network Network::contracted(std::span<const Id> groups, Index n_groups, int threads) const {
  require(std::ssize(groups) == size(), "each vertex needs a group");
  require_ids(groups, n_groups, "a group is out of range");
  const Groups members(groups, n_groups);
  Network coarse;
  coarse.total_ = total_;
  coarse.degrees_.resize(n_groups);
  coarse.inside_.resize(n_groups);
  coarse.volumes_.resize(n_groups);
  coarse.own_starts_.resize(n_groups);
  coarse.own_ends_.resize(n_groups);

  // A task takes a run of groups, and gets room for all the ties they could have. What it leaves
  // untouched takes no memory.
  std::vector<Index> n_ties(n_groups), first_groups{0}, first_places{0};
  for (Index node = 0; node < size(); ++node) n_ties[groups[node]] += ends_[node] - starts_[node];
  for (Index group = 0, work = 0, room = 0; group < n_groups; ++group) {
    work += n_ties[group] + 1;
    room += std::min(n_ties[group], n_groups);
    if (work < 8 * kTiesInTask && group + 1 < n_groups) continue;
    first_groups.push_back(group + 1);
    first_places.push_back(room);
    work = 0;
  }
  coarse.own_others_ = Buffer<Id>(first_places.back());
  coarse.own_weights_ = Buffer<double>(first_places.back());
  Id* const others = coarse.own_others_.data();
  double* const weights = coarse.own_weights_.data();

  PerWorker<Tally> tallies(threads);
  parallel_for(std::ssize(first_groups) - 1, threads, [&](Index task, int worker) {
    tallies[worker].reserve(n_groups);
    Index place = first_places[task];
    for (Index group = first_groups[task]; group < first_groups[task + 1]; ++group) {
      double inside = 0, degree = 0;
      coarse.own_starts_[group] = place;
      tallies[worker].sum(
          [&](auto add) {
            for (Index at = members.offsets[group]; at < members.offsets[group + 1]; ++at) {
              prefetch(members.members, at);
              const Id node = members.members[at];
              inside += inside_[node];
              for_each_tie(node, [&](Id other, double weight) { add(groups[other], weight); });
            }
          },
          [&](Id other, double weight) {
            if (other == group) {
              inside += weight;
              return;
            }
            degree += weight;
            others[place] = other;
            weights[place++] = weight;
          });
      coarse.own_ends_[group] = place;
      coarse.inside_[group] = inside;
      coarse.degrees_[group] = degree;
      coarse.volumes_[group] = degree + inside;
    }
  });
  coarse.starts_ = coarse.own_starts_.data();
  coarse.ends_ = coarse.own_ends_.data();
  coarse.others_ = others;
  coarse.weights_ = weights;
  for (Index group = 0; group < n_groups; ++group)
    coarse.n_ties_ += coarse.ends_[group] - coarse.starts_[group];
  return coarse;
}

// Union-find. A root only ever goes under a lower one, so in whatever order the threads work, a
// piece's last root is its first node.
Partition Network::connected_pieces(std::span<const Id> first, std::span<const Id> second,
                                    int threads) const {
  require(std::ssize(first) == size() && std::ssize(second) == size(), "each vertex needs a group");
  constexpr auto kRelaxed = std::memory_order_relaxed;
  std::vector<std::atomic<Id>> parents(size());
  for (Id node = 0; node < size(); ++node) parents[node].store(node, kRelaxed);
  const auto root_of = [&](Id node) {
    for (Id parent = parents[node].load(kRelaxed);;) {
      const Id grandparent = parents[parent].load(kRelaxed);
      if (grandparent == parent) return parent;
      parents[node].store(grandparent, kRelaxed);
      node = std::exchange(parent, grandparent);
    }
  };
  parallel_blocks(size(), 16 * block(), threads, [&](Index begin, Index end, int) {
    std::vector<Id> earlier;
    for (Id node = Id(begin); node < end; ++node) {
      earlier.resize(std::max<Index>(std::ssize(earlier), ends_[node] - starts_[node]));
      Index count = 0;
      for_each_tie(node, [&](Id other, double) {
        earlier[count] = other;
        count += (other < node) & (second[other] == second[node]);
      });
      for (Id other : std::span(earlier).first(count)) {
        if (first[other] != first[node]) continue;
        for (Id a = root_of(node), b = root_of(other); a != b; a = root_of(a), b = root_of(b)) {
          Id higher = std::max(a, b);
          parents[higher].compare_exchange_strong(higher, std::min(a, b), kRelaxed);
        }
      }
    }
  });
  Partition pieces(size());
  for (Id node = 0, count = 0; node < size(); ++node) {
    const Id parent = parents[node].load(kRelaxed);
    pieces[node] = parent == node ? count++ : pieces[parent];
  }
  return pieces;
}

std::vector<double> Network::degrees_within(std::span<const Id> groups, int threads) const {
  require(std::ssize(groups) == size(), "each vertex needs a group");
  std::vector<double> within(size());
  parallel_blocks(size(), 16 * block(), threads, [&](Index begin, Index end, int) {
    for (Id node = Id(begin); node < end; ++node) {
      double sum = 0;
      for_each_tie(node, [&](Id other, double weight) {
        sum += weight_if(groups[other] == groups[node], weight);
      });
      within[node] = sum;
    }
  });
  return within;
}

Sparse<double> Network::strongest_ties(std::span<const Id> groups, Index count, int threads) const {
  require(std::ssize(groups) == size() && count > 0, "each vertex needs a group and a tie");
  struct Tie {
    double strength, weight;
    Id other;
  };
  return build_rows<double>(size(), size(), threads, [&](Index node, RowSum&, auto& out) {
    std::vector<Tie> best;  // the strongest first
    best.reserve(count + 1);
    for_each_tie(Id(node), [&](Id other, double weight) {
      // The share is at most 1, so adding 1 puts the own group first.
      const double strength = weight / volume(other) + (groups[other] == groups[node]);
      if (std::ssize(best) == count && strength <= best.back().strength) return;
      const auto place = std::ranges::upper_bound(best, strength, std::greater{}, &Tie::strength);
      best.insert(place, {strength, weight, other});
      if (std::ssize(best) > count) best.pop_back();
    });
    for (const Tie& tie : best) out.push(tie.other, tie.weight);
  });
}

Sparse<double> Network::matrix() const {
  Sparse<double> matrix;
  matrix.n_columns = size();
  matrix.columns.reserve(n_ties_ + size());
  matrix.values.reserve(n_ties_ + size());
  for (Id node = 0; node < size(); ++node) {
    if (inside_[node] > 0) matrix.push(node, inside_[node]);
    for_each_tie(node, [&](Id other, double weight) { matrix.push(other, weight); });
    matrix.end_row();
  }
  return matrix;
}

}  // namespace pysom
