#pragma once
// One tree as text. A backslash before a bracket, white space or a backslash makes that character
// part of the label; before anything else it stands for itself, as in the Penn Treebank's 1\/2.

#include <string>

#include "trees/forest/forest.hpp"

namespace pysom {

struct SyntaxError {
  std::size_t position;
  std::string cause;
  bool is_unfinished = false;  // more text could complete the tree
};

SyntaxError unclosed(std::size_t start, Index depth);

// Where the brackets that never close stand, from `at` on, in rising order.
std::vector<std::size_t> unclosed_brackets(std::string_view text, std::size_t at);

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

inline std::size_t skip_space(std::string_view text, std::size_t at) {
  while (at < text.size() && is_space(text[at])) ++at;
  return at;
}

// Each parses the tree that starts at `at` into the current item and returns where it ends.
std::size_t parse_brackets(std::string_view text, std::size_t at,
                           ForestBuilder& builder);  // (a b (c d))
std::size_t parse_inex(std::string_view text, std::size_t at,
                       ForestBuilder& builder);  // a(b($) c(d($)))

// One tree from each string.
Forest parse_strings(std::span<const std::string_view> strings);

std::string to_brackets(const Forest& forest, Id root);

}  // namespace pysom
