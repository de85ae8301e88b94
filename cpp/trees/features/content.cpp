#include "trees/features/content.hpp"

#include "common/parallel.hpp"

namespace pysom {

Content::Content(std::shared_ptr<const Forest> forest, std::span<const std::uint8_t> text_labels,
                 const Alphabet& alphabet)
    : forest_(std::move(forest)),
      words_(cut_words(forest_->labels, text_labels, alphabet)),
      nodes_(forest_->n_subtrees()) {
  for (Id node = 0; node < forest_->n_subtrees(); ++node) {
    Node& own = nodes_[node];
    own.label = forest_->node_labels[node];
    own.is_text = forest_->children(node).empty() && text_labels[own.label];
    if (own.is_text && !words_[own.label].empty()) {
      const auto words = words_[own.label];
      own.n_words = Id(std::min<Index>(std::ssize(words), kManyWords));
      own.first_word = words.front();
      own.last_word = words.back();
      own.first_leaf = own.last_leaf = node;
    }
    for (Id child : forest_->children(node)) {
      const Node& below = nodes_[child];
      if (below.n_words == 0) continue;
      if (own.n_words == 0) {
        own.first_word = below.first_word;
        own.first_leaf = below.first_leaf;
      }
      own.last_word = below.last_word;
      own.last_leaf = below.last_leaf;
      own.n_words = std::min(own.n_words + below.n_words, kManyWords);
    }
  }
}

std::vector<Hash> Content::subtree_hashes(bool with_text) const {
  std::vector<Hash> hashes(forest_->n_subtrees());
  for (Id node = 0; node < forest_->n_subtrees(); ++node) {
    Hash& hash = hashes[node];
    if (is_text(node)) {
      for (Id word : words(node)) hash = combine(hash, vocabulary().hashes[word]);
      continue;
    }
    const auto counts = [&](Id child) { return with_text || !is_text(child); };
    const auto children = forest_->children(node);
    hash = combine(forest_->labels.hashes[label(node)], std::ranges::count_if(children, counts));
    for (Id child : children)
      if (counts(child)) hash = combine(hash, hashes[child]);
  }
  return hashes;
}

Skeleton Content::skeleton() const {
  ForestBuilder builder;
  std::vector<Id> nodes(forest_->n_subtrees(), kNone), labels(forest_->labels.size(), kNone);
  std::vector<Id> children;
  for (Id node = 0; node < forest_->n_subtrees(); ++node) {
    if (node % 65536 == 0) checkpoint();
    if (is_text(node)) continue;
    children.clear();
    for (Id child : forest_->children(node))
      if (!is_text(child)) children.push_back(nodes[child]);
    Id& copy = labels[label(node)];
    if (copy == kNone) copy = builder.label(forest_->labels[label(node)]);
    nodes[node] = builder.node(copy, children);
  }
  for (Index item = 0; item < forest_->size(); ++item) {
    const double* copies = forest_->counts_of(item).data();
    for (Id node : forest_->nodes_of(item)) {
      if (!is_text(node)) builder.count(nodes[node], *copies);
      ++copies;
    }
    // An item that is one word still needs a node.
    if (is_text(forest_->root(item))) builder.vertex(builder.label(""), {});
    builder.end_item();
  }
  return {builder.finish(), std::move(nodes)};
}

}  // namespace pysom
