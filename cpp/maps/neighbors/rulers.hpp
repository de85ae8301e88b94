#pragma once
// Euclidean distances from one query at a time to any point. Each thread has a copy of its own.

#include "common/parallel.hpp"
#include "maps/neighbors/lists.hpp"
#include "maps/search/nearest.hpp"

namespace pysom {

template <class T>
class DenseRuler {
 public:
  DenseRuler(Matrix<const T> points, Matrix<const T> queries)
      : points_(points), queries_(queries), ruler_(points.cols, false) {
    require(points.cols == queries.cols, "points and queries differ in length");
  }
  Index n_points() const { return points_.rows; }
  Index n_queries() const { return queries_.rows; }

  void aim(Index query) { query_ = queries_[query]; }
  void prefetch(Id point) const { pysom::prefetch(points_[point], points_.cols); }
  double distance(Id point) const { return ruler_.distance(query_, points_[point]); }

 private:
  Matrix<const T> points_, queries_;
  Ruler<T> ruler_;
  const T* query_ = nullptr;
};

// No row may have a column twice.
class SparseRuler {
 public:
  SparseRuler(const SparseView<float>& points, const SparseView<float>& queries)
      : points_(points), queries_(queries) {
    require(points.n_columns == queries.n_columns, "points and queries differ in length");
  }
  Index n_points() const { return points_.rows(); }
  Index n_queries() const { return queries_.rows(); }

  void aim(Index query) {
    spread_.resize(points_.n_columns);
    for (Index at = begin_; at < end_; ++at) spread_[queries_.columns[at]] = 0;
    begin_ = queries_.offsets[query];
    end_ = queries_.offsets[query + 1];
    norm_ = 0;
    for (Index at = begin_; at < end_; ++at) {
      spread_[queries_.columns[at]] = queries_.values[at];
      norm_ += double(queries_.values[at]) * queries_.values[at];
    }
  }
  void prefetch(Id point) const {
    __builtin_prefetch(points_.columns.data() + points_.offsets[point]);
    __builtin_prefetch(points_.values.data() + points_.offsets[point]);
  }
  double distance(Id point) const {
    double differences = 0, shared = 0;
    for (Index at = points_.offsets[point]; at < points_.offsets[point + 1]; ++at) {
      const double own = spread_[points_.columns[at]], gap = own - points_.values[at];
      differences += gap * gap;
      shared += own * own;
    }
    // What is left of the query's norm lies in columns that the point lacks, or is rounding.
    const double rest = norm_ - shared;
    return std::sqrt(differences + (rest > 1e-14 * norm_ ? rest : 0));
  }

 private:
  SparseView<float> points_, queries_;
  std::vector<float> spread_;  // the query, as a dense row
  Index begin_ = 0, end_ = 0;
  double norm_ = 0;
};

// out[i][j] is the distance from query i to the point pairs[i][j].
template <class AnyRuler>
void measure_pairs(const AnyRuler& model, Matrix<const Id> pairs, Matrix<double> out, int threads) {
  require(pairs.rows == model.n_queries(), "each query needs a list of points");
  require_ids({pairs[0], pairs[pairs.rows]}, model.n_points(), "a point is out of range");
  std::vector<AnyRuler> rulers(std::max(threads, 1), model);
  parallel_blocks(pairs.rows, 256, threads, [&](Index begin, Index end, int worker) {
    for (Index query = begin; query < end; ++query) {
      rulers[worker].aim(query);
      for (Index j = 0; j < pairs.cols; ++j) rulers[worker].prefetch(pairs[query][j]);
      for (Index j = 0; j < pairs.cols; ++j)
        out[query][j] = rulers[worker].distance(pairs[query][j]);
    }
  });
}

// Offers these points to the list of the query at which the ruler is aimed.
template <class AnyRuler>
Index offer_all(const AnyRuler& ruler, std::span<const Id> points, Index query,
                const NeighborLists& lists) {
  constexpr Index kAhead = 4;
  const Index count = std::ssize(points);
  Index n_joined = 0;
  for (Index at = -kAhead; at < count; ++at) {
    if (at + kAhead < count) ruler.prefetch(points[at + kAhead]);
    if (at >= 0) n_joined += lists.offer(query, points[at], ruler.distance(points[at]));
  }
  return n_joined;
}

}  // namespace pysom
