#pragma once
// The patterns that are counted in trees. Each is found once for each distinct subtree, and is
// named by a hash of what it stands for, so that different Forests line up with no shared
// vocabulary. Saved models hold these hashes.

#include <array>

#include "trees/features/content.hpp"

namespace pysom {

// With the parts that each is made of. The first four do not see text.
enum class Pattern : std::uint8_t {
  kLabels,       // label
  kPaths,        // label, child's label, and perhaps grandchild's label
  kSiblings,     // label, child's label, next child's label if there is one
  kShapes,       // subtree
  kWords,        // word
  kPlacedWords,  // label, word
  kDeepWords,    // label, child's label, word of a short text
  kWordPairs,    // word, next word
  kPhrases,      // subtree with a short text
  kFragments,    // word, and the first and last byte of a few of its characters
  kTop,          // at an item's root: label, and perhaps child's and grandchild's label
  kEnds,         // at an item's root: first word, second word, last word; one or two of them
};

using Parts = std::array<Id, 3>;  // kNone where there is none

struct Occurrences {
  std::vector<Hash> keys;         // of the distinct patterns
  std::vector<Index> offsets{0};  // for each subtree, into `patterns`
  std::vector<Id> patterns;
  // Only if traced:
  std::vector<Id> parts;   // three for each key
  std::vector<Id> owners;  // for each occurrence, the node that an explanation credits with it
};

Occurrences find_patterns(const Content& content, Pattern pattern, bool traced);

// Whether a subtree has the pattern only where it is a whole item.
constexpr bool is_of_roots(Pattern pattern) {
  return pattern == Pattern::kTop || pattern == Pattern::kEnds;
}

// Items x keys.
Sparse<float> count_patterns(const Forest& forest, const Occurrences& found, bool of_roots);

}  // namespace pysom
