#pragma once

#include <functional>

#include "common/hash.hpp"

namespace pysom {

// Numbers pieces of bytes from 0 in the order of first appearance, with one number for equal ones.
inline std::vector<Id> number_pieces(std::string_view bytes, std::span<const Index> offsets) {
  require_offsets(offsets, std::ssize(bytes));
  const auto piece = [&](Index at) {
    return bytes.substr(offsets[at], offsets[at + 1] - offsets[at]);
  };
  IdTable table;
  std::vector<Id> numbers, firsts;
  for (Id at = 0; at + 1 < std::ssize(offsets); ++at) {
    const auto [number, is_new] =
        table.insert(std::hash<std::string_view>()(piece(at)),
                     [&](Id other) { return piece(firsts[other]) == piece(at); });
    if (is_new) firsts.push_back(at);
    numbers.push_back(number);
  }
  return numbers;
}

}  // namespace pysom
