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
  // What is known of the words beneath a node.
  struct Span {
    Id first_leaf = kNone, last_leaf = kNone;  // those of the first and last word
    Id n_words = 0;                            // stops at kManyWords
  };
  static constexpr Id kManyWords = 1 << 20;

  // Leaves with one of `text_labels` are text.
  Content(std::shared_ptr<const Forest> forest, std::span<const std::uint8_t> text_labels,
          const Alphabet& alphabet);

  const Forest& forest() const { return *forest_; }
  const Strings& vocabulary() const { return words_.words; }
  bool is_text(Id node) const { return is_text_[node]; }
  Id label(Id node) const { return forest_->node_labels[node]; }
  std::span<const Id> words(Id leaf) const { return words_[label(leaf)]; }
  const Span& span(Id node) const { return spans_[node]; }

  // A hash of each subtree. Text counts by its words, or not at all.
  std::vector<Hash> subtree_hashes(bool with_text) const;
  Skeleton skeleton() const;

 private:
  std::shared_ptr<const Forest> forest_;
  LabelWords words_;
  std::vector<std::uint8_t> is_text_;
  std::vector<Span> spans_;
};

}  // namespace pysom
