#include "trees/kernels/word_similarities.hpp"

#include "common/parallel.hpp"
#include "common/simd.hpp"

namespace pysom {
namespace {

constexpr Index kMostValues = 1 << 21;  // 8 MB for each thread
constexpr Index kMostWords = 512;       // whose vectors stay in the cache during a product

}  // namespace

WordColumns::WordColumns(const SubtreeIndex& index, const Words& words) {
  if (words.node_words.empty()) return;
  const Index panel = simd::kernels<float>().panel;
  columns.resize(index.nodes.size());
  widths.resize(index.nodes.size());
  std::unordered_map<Id, Id> places;
  for (Id group = 0; group < index.n_groups(); ++group) {
    const Index start = std::ssize(panels);
    panel_offsets.push_back(start);
    Id width = 0;
    for (Index rank = index.group_ranks[group]; rank < index.group_ranks[group + 1]; ++rank) {
      const Id word = words.word_of(index.nodes[rank]);
      if (word == kNone) break;
      const auto [place, is_new] = places.emplace(word, width);
      if (is_new) {
        panels.resize(start + round_up(width + 1, panel) * words.size);
        float* target = &panels[start + width / panel * panel * words.size + width % panel];
        for (Index k = 0; k < words.size; ++k) target[k * panel] = words.vector(word)[k];
        ++width;
      }
      columns[rank] = place->second;
      widths[rank] = width;
    }
  }
}

const float* WordSimilarities::row(Index item, Id node, const SubtreeIndex& index,
                                   const WordColumns& columns, Index n_items) {
  const Id word = words_.word_of(node);
  if (!rows_.contains(word)) compute(look_ahead(item, node, index, columns, n_items), columns);
  return values_.data() + rows_[word];
}

std::vector<WordSimilarities::Wanted> WordSimilarities::look_ahead(Index item, Id node,
                                                                   const SubtreeIndex& index,
                                                                   const WordColumns& columns,
                                                                   Index n_items) {
  rows_.clear();
  std::vector<Wanted> wanted;
  Index n_values = 0;
  const auto want = [&](std::span<const Id> nodes) {
    for (Id next : nodes) {
      if (n_values >= kMostValues || std::ssize(wanted) == kMostWords) return;
      const Id word = words_.word_of(next);
      if (word == kNone || rows_.contains(word)) continue;
      const Id group = index.find(keys_[next]);
      const Id length = group == kNone ? 0 : index.count_members(group, n_items);
      if (length == 0) continue;
      const Id width = columns.widths[index.group_ranks[group] + length - 1];
      wanted.push_back({group, word, Id(round_up(width, simd::kernels<float>().panel))});
      n_values += wanted.back().width;
      rows_[word] = 0;
    }
  };
  const auto own = forest_.nodes_of(item);
  want({std::ranges::find(own, node), own.end()});
  const auto here = std::ranges::find(items_, item);
  if (here != items_.end())
    for (Index later : std::span(here + 1, items_.end())) want(forest_.nodes_of(later));
  values_.resize(n_values);
  return wanted;
}

void WordSimilarities::compute(std::vector<Wanted> wanted, const WordColumns& columns) {
  checkpoint();
  std::ranges::sort(wanted, {}, &Wanted::group);
  const auto& kernels = simd::kernels<float>();
  const Index size = words_.size;
  Index start = 0;
  for (auto first = wanted.begin(), end = first; first != wanted.end(); first = end) {
    float* const out = values_.data() + start;
    gathered_.clear();
    for (; end != wanted.end() && end->group == first->group; ++end) {
      gathered_.insert(gathered_.end(), words_.vector(end->word), words_.vector(end->word) + size);
      rows_[end->word] = start;
      start += end->width;
    }
    const float* panels = columns.panels.data() + columns.panel_offsets[first->group];
    for (Index column = 0; column < first->width; column += kernels.panel)
      kernels.multiply(gathered_.data(), size, panels + column * size, kernels.panel, nullptr,
                       out + column, first->width, end - first, kernels.panel, size);
  }
  for (float& value : values_) value = value < kLeast ? 0 : value;
}

}  // namespace pysom
