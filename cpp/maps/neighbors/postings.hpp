#pragma once
// The neighbours of sparse queries, by way of the points that have each column.
//
// A query reads at most `budget` entries: rare columns whole, and of common ones the largest
// values. The points with the best partial products are then measured. If the budget covers all
// the entries, the result is exact.

#include "maps/neighbors/lists.hpp"

namespace pysom {

class Postings {
 public:
  // Borrows the points.
  Postings(const SparseView<float>& points, int threads);

  void search(const SparseView<float>& queries, Index budget, const NeighborLists& lists,
              int threads) const;

 private:
  struct Entry {
    Id point;
    float value;
  };
  struct Scratch;

  bool add_products(const SparseView<float>& queries, Index query, Index budget,
                    Scratch& scratch) const;
  void choose(Index count, Scratch& scratch) const;

  SparseView<float> points_;
  std::vector<Index> offsets_;
  std::vector<Entry> entries_;  // column by column, the largest in magnitude first
  std::vector<double> half_norms_;
  std::vector<Id> by_norm_;
};

}  // namespace pysom
