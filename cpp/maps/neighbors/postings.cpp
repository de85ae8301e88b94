#include "maps/neighbors/postings.hpp"

#include <utility>

#include "common/parallel.hpp"
#include "maps/neighbors/rulers.hpp"

namespace pysom {
namespace {

// So many times the wanted points are measured, where products are partial.
constexpr Index kMeasuredPerWanted = 4;

}  // namespace

struct Postings::Scratch {
  struct Term {
    Index begin, length;
    double value;
  };
  std::vector<Term> terms;
  std::vector<double> products;  // by point; 0 between queries
  std::vector<Id> touched, chosen;
  Index n_touched = 0;
  std::vector<std::pair<double, Id>> best;
};

Postings::Postings(const SparseView<float>& points, int threads)
    : points_(points),
      offsets_(points.n_columns + 2),
      entries_(points.columns.size()),
      half_norms_(points.rows()),
      by_norm_(points.rows()) {
  for (Id column : points.columns) ++offsets_[column + 2];
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  for (Id point = 0; point < points.rows(); ++point)
    for (Index at = points.offsets[point]; at < points.offsets[point + 1]; ++at) {
      entries_[offsets_[points.columns[at] + 1]++] = {point, points.values[at]};
      half_norms_[point] += 0.5 * points.values[at] * points.values[at];
    }
  parallel_blocks(points.n_columns, 256, threads, [&](Index begin, Index end, int) {
    for (Index column = begin; column < end; ++column)
      std::sort(entries_.begin() + offsets_[column], entries_.begin() + offsets_[column + 1],
                [](Entry a, Entry b) {
                  return std::pair(-std::abs(a.value), a.point) <
                         std::pair(-std::abs(b.value), b.point);
                });
  });
  std::iota(by_norm_.begin(), by_norm_.end(), 0);
  std::ranges::stable_sort(by_norm_, {}, [&](Id point) { return half_norms_[point]; });
}

// Returns whether the products are whole.
bool Postings::add_products(const SparseView<float>& queries, Index query, Index budget,
                            Scratch& scratch) const {
  scratch.terms.clear();
  double weight_left = 0;
  for (Index at = queries.offsets[query]; at < queries.offsets[query + 1]; ++at) {
    const Index begin = offsets_[queries.columns[at]], end = offsets_[queries.columns[at] + 1];
    if (begin == end || queries.values[at] == 0) continue;
    scratch.terms.push_back({begin, end - begin, queries.values[at]});
    weight_left += std::abs(queries.values[at]);
  }
  // Each column has a share of the budget by its value, and passes on what it does not need.
  std::ranges::sort(scratch.terms, {}, [](const auto& term) {
    return std::pair(term.length / std::abs(term.value), term.begin);
  });
  double* const products = scratch.products.data();
  Id* const touched = scratch.touched.data();
  Index count = 0;
  bool is_whole = true;
  for (const auto& [begin, length, value] : scratch.terms) {
    const double share = std::abs(value) / std::max(weight_left, std::abs(value));
    const Index taken = Index(std::min<double>(length, std::ceil(share * budget)));
    is_whole &= taken == length;
    budget -= taken;
    weight_left -= std::abs(value);
    for (const Entry entry : std::span(entries_).subspan(begin, taken)) {
      const double before = products[entry.point], after = before + value * entry.value;
      touched[count] = entry.point;
      count += before == 0;
      products[entry.point] = after == 0 ? 1e-300 : after;  // 0 would mean untouched
    }
  }
  scratch.n_touched = count;
  return is_whole;
}

// The `count` points that the products put nearest. Of those without a product, the shortest are.
void Postings::choose(Index count, Scratch& scratch) const {
  auto& best = scratch.best;
  best.clear();
  std::pair<double, Id> limit{HUGE_VAL, 0};
  const auto keep_best = [&] {
    if (std::ssize(best) <= count) return;
    std::ranges::nth_element(best, best.begin() + count - 1);
    best.resize(count);
    limit = best.back();
  };
  for (Index at = 0, found = 0; at < std::ssize(by_norm_) && found < count; ++at)
    if (const Id point = by_norm_[at]; scratch.products[point] == 0) {
      best.emplace_back(half_norms_[point], point);
      ++found;
    }
  for (Id point : std::span(scratch.touched).first(scratch.n_touched)) {
    const double score = half_norms_[point] - std::exchange(scratch.products[point], 0.0);
    if (score > limit.first) continue;
    best.emplace_back(score, point);
    if (std::ssize(best) >= 3 * count) keep_best();
  }
  keep_best();
  scratch.chosen.clear();
  for (const auto& [score, point] : best) scratch.chosen.push_back(point);
}

void Postings::search(const SparseView<float>& queries, Index budget, const NeighborLists& lists,
                      int threads) const {
  lists.validate(queries.rows(), points_.rows());
  require(budget > 0, "the budget must be positive");
  std::vector<SparseRuler> rulers(std::max(threads, 1), SparseRuler(points_, queries));
  PerWorker<Scratch> scratches(threads);
  parallel_blocks(queries.rows(), 64, threads, [&](Index begin, Index end, int worker) {
    Scratch& scratch = scratches[worker];
    scratch.products.resize(points_.rows());
    scratch.touched.resize(points_.rows() + 1);
    for (Index query = begin; query < end; ++query) {
      const bool is_whole = add_products(queries, query, budget, scratch);
      choose((lists.points.cols + 1) * (is_whole ? 1 : kMeasuredPerWanted), scratch);
      rulers[worker].aim(query);
      offer_all(rulers[worker], scratch.chosen, query, lists);
    }
  });
}

}  // namespace pysom
