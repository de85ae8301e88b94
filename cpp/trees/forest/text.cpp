#include "trees/forest/text.hpp"

#include "common/parallel.hpp"

namespace pysom {

Forest from_cells(const Cells& names, const std::vector<Cells>& columns) {
  require(!columns.empty() && names.size() == columns.size(), "each column needs a name");
  for (const Cells& cells : columns) require(cells.size() == columns[0].size(), "unequal columns");
  const bool has_several = columns.size() > 1;
  ForestBuilder builder;
  for (std::size_t row = 0; row < columns[0].size(); ++row) {
    if (row % 1024 == 0) checkpoint();
    builder.open(has_several ? "#row" : "#text");
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (has_several) builder.open(names[column]);
      builder.words(columns[column][row]);
      if (has_several) builder.close();
    }
    builder.close();
    builder.end_item();
  }
  return builder.finish();
}

std::string text_below(const Forest& forest, Id root, std::span<const std::uint8_t> is_word,
                       std::span<const std::uint8_t> is_silent) {
  std::string text;
  const auto enter = [&](Id node) {
    const Id label = forest.node_labels[node];
    if (!forest.children(node).empty()) return !is_silent[label];
    if (is_word[label]) text.append(text.empty() ? "" : " ").append(unmarked(forest.labels[label]));
    return false;
  };
  walk(forest, root, enter, [](Id) {});
  return text;
}

}  // namespace pysom
