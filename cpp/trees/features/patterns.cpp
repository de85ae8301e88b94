#include "trees/features/patterns.hpp"

#include <utility>

#include "common/parallel.hpp"

namespace pysom {
namespace {

// These limits say which patterns an item has, so like the hashes they are part of the file format.
constexpr Id kPhraseWords = 8;      // longer texts hardly ever recur
constexpr Id kShortText = 20;       // words; titles, captions and values, but not paragraphs
constexpr Index kFragmentSize = 4;  // characters, the word's two ends among them
constexpr Index kLongestWord = 24;  // bytes; a longer one is a code, whose parts mean little
// Each node is seen again from every grandparent. Only in a DAG can that cost more than the input.
constexpr std::size_t kMostGrandchildren = 1024;

class Finder {
 public:
  Finder(const Content& content, Pattern pattern, bool traced)
      : content_(content),
        forest_(content.forest()),
        pattern_(pattern),
        seed_(scramble(Hash(pattern) + 100)),
        traced_(traced) {
    if (pattern == Pattern::kShapes || pattern == Pattern::kPhrases)
      subtrees_ = content.subtree_hashes(pattern == Pattern::kPhrases);
  }

  void visit(Id node) {
    if (content_.is_text(node)) return visit_text(node);
    switch (pattern_) {
      case Pattern::kLabels:
        // Inverted, since the hash of the empty label is 0, which is a unit's key in the mask.
        return add(~label_hash(node), node, {label(node), kNone, kNone});
      case Pattern::kTop:
        add(combine(seed_, label_hash(node)), node, {label(node), kNone, kNone});
        return paths(node);
      case Pattern::kPaths:
        return paths(node);
      case Pattern::kSiblings:
        return siblings(node);
      case Pattern::kShapes:
        return add(subtrees_[node], node, {node, kNone, kNone});
      case Pattern::kPlacedWords:
        return placed_words(node, seed_, kNone);
      case Pattern::kDeepWords:
        for (Id child : forest_.children(node))
          if (content_[child].n_words <= kShortText)
            placed_words(child, combine(seed_, label_hash(node)), label(node));
        return;
      case Pattern::kWordPairs:
        return pairs_across_children(node);
      case Pattern::kPhrases:
        return phrase(node);
      case Pattern::kEnds:
        return ends(node);
      default:
        return;
    }
  }

  Occurrences result;

 private:
  void visit_text(Id leaf) {
    const auto words = content_.words(leaf);
    for (std::size_t at = 0; at < words.size(); ++at) {
      const Id word = words[at];
      if (pattern_ == Pattern::kWords)
        add(combine(seed_, word_hash(word)), leaf, {word, kNone, kNone});
      if (pattern_ == Pattern::kWordPairs && at > 0) pair(words[at - 1], word, leaf);
      if (pattern_ == Pattern::kFragments) fragments(word, leaf);
    }
  }

  void paths(Id node) {
    const Hash top = combine(seed_, label_hash(node));
    for (Id child : forest_.children(node)) {
      if (content_.is_text(child)) continue;
      const Hash step = combine(top, label_hash(child));
      add(step, child, {label(node), label(child), kNone});
      for (Id below : first_children(child))
        if (!content_.is_text(below))
          add(combine(step, label_hash(below)), below, {label(node), label(child), label(below)});
    }
  }

  void siblings(Id node) {
    constexpr Hash kSeed = 3, kNoNextChild = 0;
    const Hash parent = combine(kSeed, label_hash(node));
    Id last = kNone;
    const auto add_triple = [&](Hash next_hash, Id next_label) {
      if (last == kNone) return;
      add(combine(combine(parent, label_hash(last)), next_hash), node,
          {label(node), label(last), next_label});
    };
    for (Id child : forest_.children(node)) {
      if (content_.is_text(child)) continue;
      add_triple(label_hash(child) + 1, label(child));
      last = child;
    }
    add_triple(kNoNextChild, kNone);
  }

  void placed_words(Id parent, Hash seed, Id label_above) {
    const Hash place = combine(seed, label_hash(parent));
    for (Id child : label_above == kNone ? forest_.children(parent) : first_children(parent))
      if (content_.is_text(child))
        for (Id word : content_.words(child))
          add(combine(place, word_hash(word)), child, {label_above, label(parent), word});
  }

  void pairs_across_children(Id node) {
    Id last = kNone;
    for (Id child : forest_.children(node)) {
      const Content::Node& own = content_[child];
      if (own.n_words == 0) continue;
      if (last != kNone) pair(last, own.first_word, own.first_leaf);
      last = own.last_word;
    }
  }

  void pair(Id first, Id second, Id leaf) {
    add(combine(combine(seed_, word_hash(first)), word_hash(second)), leaf, {first, second, kNone});
  }

  void phrase(Id node) {
    const Id n_words = content_[node].n_words;
    if (n_words > 0 && n_words <= kPhraseWords)
      add(combine(seed_, subtrees_[node]), node, {node, kNone, kNone});
  }

  void fragments(Id word, Id leaf) {
    const std::string_view text = content_.vocabulary()[word];
    const Index size = std::ssize(text);
    if (size > kLongestWord || (text[0] >= '0' && text[0] <= '9')) return;
    // Where each character starts. Byte -1 and byte `size` stand for the word's ends.
    std::array<Index, kLongestWord + 3> starts{-1};
    Index count = 1;
    for (Index at = 0; at <= size + 1; ++at)
      if (at >= size || (text[at] & 0xC0) != 0x80) starts[count++] = at;
    for (Index at = 0; at + kFragmentSize < count; ++at) {
      const Index begin = starts[at], end = starts[at + kFragmentSize];
      const Index first = std::max<Index>(begin, 0);
      const Hash which_ends = 2 * (begin < 0) + (end > size);
      add(combine(seed_ + which_ends, hash_bytes(text.substr(first, end - first))), leaf,
          {word, Id(begin + 1), Id(end)});
    }
  }

  void ends(Id root) {
    const Content::Node& own = content_[root];
    if (own.n_words == 0) return;
    const Id first = own.first_word;
    const Id last = own.last_word;
    const Hash opening = combine(seed_, word_hash(first));
    add(opening, own.first_leaf, {first, kNone, kNone});
    add(combine(seed_ + 1, word_hash(last)), own.last_leaf, {kNone, kNone, last});
    if (const Id second = second_word(root); second != kNone)
      add(combine(opening, word_hash(second)), own.first_leaf, {first, second, kNone});
  }

  Id second_word(Id node) const {
    if (content_[node].n_words < 2) return kNone;
    while (!content_.is_text(node)) {
      bool has_passed_first = false;
      for (Id child : forest_.children(node)) {
        const Content::Node& own = content_[child];
        if (own.n_words == 0) continue;
        if (has_passed_first) return own.first_word;
        has_passed_first = true;
        if (own.n_words > 1) {
          node = child;
          break;
        }
      }
    }
    return content_.words(node)[1];
  }

  std::span<const Id> first_children(Id node) const {
    const auto children = forest_.children(node);
    return children.first(std::min(children.size(), kMostGrandchildren));
  }
  Id label(Id node) const { return content_.label(node); }
  Hash label_hash(Id node) const { return forest_.labels.hashes[label(node)]; }
  Hash word_hash(Id word) const { return content_.vocabulary().hashes[word]; }

  [[gnu::always_inline]] void add(Hash key, Id owner, const Parts& parts) {
    const auto [id, is_new] =
        table_.insert(key, [&](Id other) { return result.keys[other] == key; });
    if (is_new) result.keys.push_back(key);
    result.patterns.push_back(id);
    if (traced_) trace(owner, parts, is_new);
  }

  void trace(Id owner, const Parts& parts, bool is_new) {
    result.owners.push_back(owner);
    if (is_new) result.parts.insert(result.parts.end(), parts.begin(), parts.end());
  }

  const Content& content_;
  const Forest& forest_;
  const Pattern pattern_;
  const Hash seed_;
  const bool traced_;
  std::vector<Hash> subtrees_;
  IdTable table_;
};

}  // namespace

Occurrences find_patterns(const Content& content, Pattern pattern, bool traced) {
  const Forest& forest = content.forest();
  std::vector<bool> is_visited(forest.n_subtrees(), !is_of_roots(pattern));
  for (Index item = 0; item < forest.size(); ++item) is_visited[forest.root(item)] = true;
  Finder finder(content, pattern, traced);
  finder.result.offsets.reserve(forest.n_subtrees() + 1);
  // Only what is written takes memory, and growing a vector would write it twice.
  finder.result.patterns.reserve(2 * forest.child_ids.size());
  for (Id node = 0; node < forest.n_subtrees(); ++node) {
    if (node % 4096 == 0) checkpoint();
    if (is_visited[node]) finder.visit(node);
    finder.result.offsets.push_back(std::ssize(finder.result.patterns));
  }
  return std::move(finder.result);
}

Sparse<float> count_patterns(const Forest& forest, const Occurrences& found, bool of_roots) {
  Sparse<float> counts;
  counts.n_columns = std::ssize(found.keys);
  counts.columns.reserve(2 * forest.counts.columns.size());
  counts.values.reserve(2 * forest.counts.columns.size());
  std::vector<float> sums(counts.n_columns);
  std::vector<Id> touched(counts.n_columns + 1);
  for (Index item = 0; item < forest.size(); ++item) {
    if (item % 256 == 0) checkpoint();
    const auto nodes = forest.nodes_of(item);
    const auto copies = forest.counts_of(item);
    Index n_touched = 0;
    for (std::size_t entry = of_roots ? nodes.size() - 1 : 0; entry < nodes.size(); ++entry) {
      const Id node = nodes[entry];
      for (Index at = found.offsets[node]; at < found.offsets[node + 1]; ++at) {
        const Id pattern = found.patterns[at];
        touched[n_touched] = pattern;
        n_touched += sums[pattern] == 0;
        sums[pattern] += float(copies[entry]);
      }
    }
    for (Id pattern : std::span(touched).first(n_touched))
      counts.push(pattern, std::exchange(sums[pattern], 0));
    counts.end_row();
  }
  return counts;
}

}  // namespace pysom
