#pragma once
// Cutting text into words. Saved models name features by these words, so the rules are part of
// the file format.
//
// A word ends at a space or punctuation, between a letter and a digit, and at a hump of camelCase.
// Scripts that are written without spaces give each character and each pair of neighbours. Text
// that has no word by these rules, such as "->", is one word as it stands.

#include <unordered_map>

#include "trees/forest/forest.hpp"

namespace pysom {

enum class Letter : std::uint8_t { kGap, kLower, kUpper, kDigit, kUnspaced, kAccent, kSign };

struct Character {
  Letter kind = Letter::kGap;
  std::string folded;  // in UTF-8, without case
};

// The characters beyond ASCII. Python knows Unicode, and describes those that a Forest uses.
using Alphabet = std::unordered_map<std::uint32_t, Character>;

std::vector<std::uint32_t> characters_beyond_ascii(const Strings& labels);

// The words of each label, in order.
struct LabelWords {
  Strings words;
  std::vector<Index> offsets{0};
  std::vector<Id> ids;

  std::span<const Id> operator[](Id label) const {
    return {ids.data() + offsets[label], ids.data() + offsets[label + 1]};
  }
};

// Labels that are not `chosen` get no words.
LabelWords cut_words(const Strings& labels, std::span<const std::uint8_t> chosen,
                     const Alphabet& alphabet);

}  // namespace pysom
