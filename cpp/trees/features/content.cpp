#include "trees/features/content.hpp"

#include "common/parallel.hpp"

namespace pysom {

Content::Content(std::shared_ptr<const Forest> forest, std::span<const std::uint8_t> text_labels,
                 const Alphabet& alphabet)
    : forest_(std::move(forest)),
      words_(cut_words(forest_->labels, text_labels, alphabet)),
      is_text_(forest_->n_subtrees()),
      spans_(forest_->n_subtrees()) {
  for (Id node = 0; node < forest_->n_subtrees(); ++node) {
    Span& span = spans_[node];
    is_text_[node] = text_labels[label(node)] && forest_->children(node).empty();
    if (is_text(node) && !words(node).empty())
      span = {node, node, Id(std::min<Index>(std::ssize(words(node)), kManyWords))};
    for (Id child : forest_->children(node)) {
      if (spans_[child].n_words == 0) continue;
      if (span.n_words == 0) span.first_leaf = spans_[child].first_leaf;
      span.last_leaf = spans_[child].last_leaf;
      span.n_words = std::min(span.n_words + spans_[child].n_words, kManyWords);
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
