#pragma once
// How alike two words are, for the smoothed partial-tree kernel (Croce et al. 2011).
//
// The words of one class, such as a part of speech, form one group of the index. Their cosines
// are computed for many words at once, as a matrix product, and kept only until these are used.

#include <unordered_map>

#include "trees/kernels/subtree_index.hpp"

namespace pysom {

// The words of a Forest. Without vectors, all is empty.
struct Words {
  std::vector<Id> node_words;  // kNone for a node that is no word
  std::vector<Hash> classes;   // by word
  std::vector<float> vectors;  // words x size, each of length 1
  Index size = 0;

  Id word_of(Id node) const { return node_words.empty() ? kNone : node_words[node]; }
  const float* vector(Id word) const { return vectors.data() + word * size; }
};

// The distinct words of each group of an index, in order of first appearance.
struct WordColumns {
  std::vector<Id> columns;           // by rank: its word's place in its group
  std::vector<Id> widths;            // by rank: the words of the group up to here
  std::vector<Index> panel_offsets;  // by group
  std::vector<float> panels;         // each is size x simd's panel width

  WordColumns() = default;
  WordColumns(const SubtreeIndex& index, const Words& words);
};

class WordSimilarities {
 public:
  static constexpr float kLeast = 0.01f;  // smaller cosines count as 0, as in KeLP

  WordSimilarities(const Forest& forest, std::span<const MatchKey> keys, const Words& words)
      : forest_(forest), keys_(keys), words_(words) {}

  // The items whose rows come next, none longer than the one before, and all against one index.
  void expect(std::span<const Index> items) {
    items_ = items;
    rows_.clear();
  }

  // The similarity of a word of `item` to each column that the first `n_items` of the index use.
  const float* row(Index item, Id node, const SubtreeIndex& index, const WordColumns& columns,
                   Index n_items);

 private:
  struct Wanted {
    Id group, word, width;
  };
  std::vector<Wanted> look_ahead(Index item, Id node, const SubtreeIndex& index,
                                 const WordColumns& columns, Index n_items);
  void compute(std::vector<Wanted> wanted, const WordColumns& columns);

  const Forest& forest_;
  std::span<const MatchKey> keys_;
  const Words& words_;
  std::span<const Index> items_;
  std::unordered_map<Id, Index> rows_;  // where each word's row starts in `values_`
  std::vector<float> values_, gathered_;
};

}  // namespace pysom
