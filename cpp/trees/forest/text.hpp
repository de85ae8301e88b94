#pragma once
// From text to trees, and back.

#include "trees/forest/forest.hpp"

namespace pysom {

using Cells = std::vector<std::string_view>;

// A tree for each row. With one column it is (#text words...), and with several it is
// (#row (name words...) ...), where an empty cell keeps its node.
Forest from_cells(const Cells& names, const std::vector<Cells>& columns);

// The leaves below `root` whose labels are words, in order and parted by spaces. A node with a
// silent label is passed by, with all that lies below it.
std::string text_below(const Forest& forest, Id root, std::span<const std::uint8_t> is_word,
                       std::span<const std::uint8_t> is_silent);

}  // namespace pysom
