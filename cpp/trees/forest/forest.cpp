#include "trees/forest/forest.hpp"

#include <numeric>

#include "common/parallel.hpp"

namespace pysom {
namespace {

// The bytes of the space that starts here, be it a no-break one; else 0.
std::size_t space_length(std::string_view text, std::size_t at) {
  const char byte = text[at];
  if (byte == ' ' || (byte >= '\t' && byte <= '\r')) return 1;
  return byte == '\xC2' && text.substr(at + 1).starts_with('\xA0') ? 2 : 0;
}

// Base64 would be cut into thousands of words. It is known by a run of its characters that no word
// or path has the length of, in one line or in the long lines of MIME and PEM.
constexpr std::size_t kEncodedRun = 256, kEncodedLine = 60;

constexpr bool is_in_base64(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '/' && c <= '9') || c == '+' ||
         c == '-' || c == '_';
}

// The text itself, or a copy in `spare` with a space for each run of encoded data.
std::string_view without_encoded_data(std::string_view text, std::string& spare) {
  if (text.size() < kEncodedRun) return text;
  spare.clear();
  std::size_t copied = 0;
  for (std::size_t at = 0; at + kEncodedRun <= text.size(); ++at) {
    std::size_t start = at, end = at, count = 0;
    while (true) {
      const std::size_t line = at;
      while (at < text.size() && is_in_base64(text[at])) ++at;
      const bool is_full = at - line >= kEncodedLine;
      // A short last line belongs to the run if it is all of its line.
      if (!is_full && at < text.size() && text[at] != '=' && text[at] != '\n' && text[at] != '\r')
        break;
      count += at - line, end = at;
      if (!is_full || at == text.size() || (text[at] != '\n' && text[at] != '\r')) break;
      at = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    }
    // Letters alone may be a gene or a protein.
    if (count < kEncodedRun ||
        text.substr(start, end - start).find_first_of("0123456789") == text.npos)
      continue;
    spare.append(text.substr(copied, start - copied)).append(" ");
    copied = at = std::min(text.find_first_not_of('=', end), text.size());
  }
  return copied ? spare.append(text.substr(copied)) : text;
}

}  // namespace

Hash Forest::hash_node(Id label, std::span<const Id> children) const {
  Hash hash = combine(labels.hashes[label], children.size());
  for (Id child : children) hash = combine(hash, node_hashes[child]);
  return hash;
}

void Forest::validate_and_hash() {
  require_offsets(labels.offsets, std::ssize(labels.bytes));
  require_ids(node_labels, labels.size(), "a node has an unknown label");
  require(std::ssize(child_offsets) == n_subtrees() + 1, "each node needs a list of children");
  require_offsets(child_offsets, std::ssize(child_ids));
  counts.n_columns = n_subtrees();
  counts.view().validate();
  labels.hashes.clear();
  node_hashes.clear();
  for (Index id = 0; id < labels.size(); ++id) labels.hashes.push_back(hash_bytes(labels[id]));
  for (Id node = 0; node < n_subtrees(); ++node) {
    require_ids(children(node), node, "a child must come before its parent");
    node_hashes.push_back(hash_node(node_labels[node], children(node)));
  }
  std::vector<Index> seen_in(n_subtrees(), -1);
  for (Index item = 0; item < size(); ++item) {
    require(!nodes_of(item).empty(), "an item has no nodes");
    for (double count : counts_of(item)) require(count >= 1 && count < 1e15, "a count is invalid");
    for (Id node : nodes_of(item)) {
      require(seen_in[node] != item, "an item lists a node twice");
      for (Id child : children(node)) require(seen_in[child] == item, "an item lacks a child");
      seen_in[node] = item;
    }
  }
}

Id ForestBuilder::node(Id label, std::span<const Id> children) {
  const Hash hash = forest_.hash_node(label, children);
  const auto [id, is_new] = node_table_.insert(hash, [&](Id other) {
    return forest_.node_labels[other] == label &&
           std::ranges::equal(forest_.children(other), children);
  });
  if (is_new) {
    forest_.node_labels.push_back(label);
    forest_.child_ids.insert(forest_.child_ids.end(), children.begin(), children.end());
    forest_.child_offsets.push_back(std::ssize(forest_.child_ids));
    forest_.node_hashes.push_back(hash);
    last_entry_.push_back(-1);
  }
  return id;
}

Id ForestBuilder::vertex(Id label, std::span<const Id> children) {
  return count(node(label, children));
}

void ForestBuilder::leaf(std::string_view text) {
  const Id id = label(text);
  if (id >= std::ssize(leaf_of_label_)) leaf_of_label_.resize(2 * Index(id) + 16, kNone);
  if (leaf_of_label_[id] == kNone) leaf_of_label_[id] = node(id, {});
  pending_.push_back(count(leaf_of_label_[id]));
}

void ForestBuilder::text_leaf(std::string_view text) {
  marked_.assign(1, kTextMark).append(text);
  leaf(marked_);
}

void ForestBuilder::attribute(std::string_view name, std::string_view value) {
  open(name);
  // Of an image inside a URL, only the type is kept.
  if (value.starts_with("data:")) value = value.substr(0, value.find(','));
  if (!value.empty()) text_leaf(without_encoded_data(value, plain_));
  close();
}

void ForestBuilder::words(std::string_view text) {
  text = without_encoded_data(text, plain_);
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (const std::size_t gap = space_length(text, at)) {
      if (at > start) text_leaf(text.substr(start, at - start));
      start = at + gap;
    }
  }
  if (start < text.size()) text_leaf(text.substr(start));
}

Id ForestBuilder::count(Id id, double times) {
  auto& counts = forest_.counts;
  if (last_entry_[id] >= counts.offsets.back()) {
    counts.values[last_entry_[id]] += times;
  } else {
    last_entry_[id] = std::ssize(counts.columns);
    counts.push(id, times);
  }
  return id;
}

void ForestBuilder::close() {
  const auto [label, first_child] = open_.back();
  open_.pop_back();
  const Id id = vertex(label, std::span(pending_).subspan(first_child));
  pending_.resize(first_child);
  pending_.push_back(id);
}

void ForestBuilder::end_item() {
  forest_.counts.end_row();
  pending_.clear();
}

void ForestBuilder::discard_item() {
  auto& counts = forest_.counts;
  const Index start = counts.offsets.back();
  for (Index at = start; at < std::ssize(counts.columns); ++at)
    last_entry_[counts.columns[at]] = -1;
  counts.columns.resize(start);
  counts.values.resize(start);
  open_.clear();
  pending_.clear();
  has_orphans_ = true;
}

void ForestBuilder::append(const Forest& source, std::span<const Index> items) {
  Index entries = 0;
  for (Index item : items) {
    require(item >= 0 && item < source.size(), "an item is out of range");
    entries += std::ssize(source.nodes_of(item));
  }
  // Taking a few items from a large forest must not cost as much as the forest.
  const bool is_few = entries * 32 < source.n_subtrees();
  IdTable few;
  std::vector<Id> originals, copies(is_few ? 0 : source.n_subtrees(), kNone);
  const auto copy_of = [&](Id node) -> Id& {
    if (!is_few) return copies[node];
    const auto [id, is_new] =
        few.insert(scramble(node), [&](Id at) { return originals[at] == node; });
    if (is_new) {
      originals.push_back(node);
      copies.push_back(kNone);
    }
    return copies[id];
  };
  std::vector<Id> children, label_copies(is_few ? 0 : source.labels.size(), kNone);
  const auto copy_label = [&](Id id) {
    if (is_few) return label(source.labels[id]);
    if (label_copies[id] == kNone) label_copies[id] = label(source.labels[id]);
    return label_copies[id];
  };
  for (Index item : items) {
    if (forest_.size() % 1024 == 0) checkpoint();
    const double* times = source.counts_of(item).data();
    for (Id original : source.nodes_of(item)) {
      if (copy_of(original) == kNone) {
        children.clear();
        for (Id child : source.children(original)) children.push_back(copy_of(child));
        copy_of(original) = node(copy_label(source.node_labels[original]), children);
      }
      forest_.counts.push(copy_of(original), *times++);
    }
    end_item();
  }
}

Forest ForestBuilder::finish() {
  forest_.counts.n_columns = forest_.n_subtrees();
  Forest result = has_orphans_ ? take(forest_, all_items(forest_)) : std::move(forest_);
  *this = {};
  return result;
}

std::vector<Index> all_items(const Forest& forest) {
  std::vector<Index> items(forest.size());
  std::iota(items.begin(), items.end(), 0);
  return items;
}

Forest take(const Forest& forest, std::span<const Index> items) {
  ForestBuilder builder;
  builder.append(forest, items);
  return builder.finish();
}

Forest without_text_marks(const Forest& forest) {
  ForestBuilder builder;
  std::vector<Id> copies, children;
  for (Id node = 0; node < forest.n_subtrees(); ++node) {
    children.clear();
    for (Id child : forest.children(node)) children.push_back(copies[child]);
    const Id label = builder.label(unmarked(forest.labels[forest.node_labels[node]]));
    copies.push_back(builder.node(label, children));
  }
  for (Index item = 0; item < forest.size(); ++item) {
    const double* copies_in_item = forest.counts_of(item).data();
    for (Id node : forest.nodes_of(item)) builder.count(copies[node], *copies_in_item++);
    builder.end_item();
  }
  return builder.finish();
}

std::vector<Index> first_equal_items(const Forest& forest) {
  IdTable table;
  std::vector<Index> firsts, result(forest.size());
  for (Index item = 0; item < forest.size(); ++item) {
    // Two DAGs can unfold to one tree and still differ in what they share.
    const auto [id, is_new] = table.insert(forest.node_hashes[forest.root(item)], [&](Id other) {
      return std::ranges::equal(forest.nodes_of(firsts[other]), forest.nodes_of(item)) &&
             std::ranges::equal(forest.counts_of(firsts[other]), forest.counts_of(item));
    });
    if (is_new) firsts.push_back(item);
    result[item] = firsts[id];
  }
  return result;
}

std::vector<double> unfolded_sizes(const Forest& forest) {
  std::vector<double> sizes(forest.n_subtrees(), 1);
  for (Id node = 0; node < forest.n_subtrees(); ++node)
    for (Id child : forest.children(node)) sizes[node] += sizes[child];
  return sizes;
}

}  // namespace pysom
