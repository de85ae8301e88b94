#pragma once
// A Forest parted into text and structure.

#include <memory>

#include "trees/features/words.hpp"

namespace pysom {

// The trees without their text.
struct Skeleton {
  Forest forest;
  std::vector<Id> nodes;  // for each node of the full trees; kNone for text
};

class Content {
 public:
  // All that a parent asks of a child, in half a cache line: children lie far apart.
  struct alignas(32) Node {
    Id label = kNone;
    bool is_text = false;
    Id n_words = 0;  // beneath it; stops at kManyWords
    Id first_word = kNone, last_word = kNone;
    Id first_leaf = kNone, last_leaf = kNone;  // that hold those words
  };
  static constexpr Id kManyWords = 1 << 20;

  // Leaves with one of `text_labels` are text.
  Content(std::shared_ptr<const Forest> forest, std::span<const std::uint8_t> text_labels,
          const Alphabet& alphabet);

  const Forest& forest() const { return *forest_; }
  const Strings& vocabulary() const { return words_.words; }
  bool is_text(Id node) const { return nodes_[node].is_text; }
  Id label(Id node) const { return nodes_[node].label; }
  std::span<const Id> words(Id leaf) const {
    const Node& own = nodes_[leaf];
    return own.n_words == 1 ? std::span(&own.first_word, 1) : words_[own.label];
  }
  const Node& operator[](Id node) const { return nodes_[node]; }

  // A hash of each subtree. Text counts by its words, or not at all.
  std::vector<Hash> subtree_hashes(bool with_text) const;
  Skeleton skeleton() const;

 private:
  std::shared_ptr<const Forest> forest_;
  LabelWords words_;
  std::vector<Node> nodes_;
};

}  // namespace pysom
