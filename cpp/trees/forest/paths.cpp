#include "trees/forest/paths.hpp"

#include <charconv>
#include <numeric>

#include "common/parallel.hpp"

namespace pysom {
namespace {

bool is_number(std::string_view text) {
  text.remove_prefix(text.starts_with('+'));
  if (text.find_first_of("0123456789") == text.npos) return false;  // such as "nan"
  double value = 0;
  return std::from_chars(text.data(), text.data() + text.size(), value).ptr ==
         text.data() + text.size();
}

Step json_step(char letter) {
  switch (letter | 0x20) {
    case 'o':
      return Step::kObject;
    case 'a':
      return Step::kArray;
    case 'n':
      return Step::kNumber;
    case 'b':
      return Step::kBoolean;
    case 'z':
      return Step::kNull;
    default:
      return Step::kString;
  }
}

class Walker {
 public:
  Walker(const Forest& forest, std::span<const std::uint8_t> text_labels, Typing typing,
         int most_levels)
      : forest_(forest), text_labels_(text_labels), typing_(typing), most_levels_(most_levels) {}

  void add_item(Index item, std::string_view types) {
    const auto counts = forest_.counts_of(item);
    // A tree has as many nodes as its counts say. A DAG is not unfolded any further.
    nodes_left_ = std::accumulate(counts.begin(), counts.end(), 0.0);
    types_ = types;
    const Id root = forest_.root(item);
    if (typing_ == Typing::kJson)
      visit_value(root, enter(kNone, Step::kElement));
    else
      visit_markup(root, enter(kNone, Step::kName, is_text(root) ? "" : label(root)));
    leave(0);
    end_item();
  }

  Paths result;

 private:
  struct Tally {
    Id count = 0, holders = 0, fewest = 0, most = 0;
    Id run = 0;  // under the parent that is open
  };

  void visit_markup(Id node, Id path) {
    if (result.levels[path] >= most_levels_) return;
    const std::size_t first = open_.size();
    Index n_words = 0;
    Id word = kNone;
    bool holds_nodes = false;
    for (Id child : forest_.children(node)) {
      if (--nodes_left_ < 0) break;
      if (is_text(child)) {
        ++n_words, word = child;
      } else {
        holds_nodes |= !label(child).starts_with('@');
        visit_markup(child, enter(path, Step::kName, label(child)));
      }
    }
    if (typing_ == Typing::kByText && !holds_nodes) {
      const bool is_amount = n_words == 1 && is_number(label(word));
      enter(path, is_amount ? Step::kNumber : n_words ? Step::kString : Step::kEmpty);
    }
    leave(first);
  }

  void visit_value(Id node, Id path) {
    if (result.levels[path] >= most_levels_) return skip_value(node);
    const Step type = type_of(node);
    types_.remove_prefix(!types_.empty());
    const std::size_t outer = open_.size();
    const Id typed = enter(path, type);
    for (; is_at_scalar_element(); types_.remove_prefix(1)) {
      const Id element = enter(typed, Step::kElement);
      const std::size_t first = open_.size();
      enter(element, json_step(types_[0]));
      leave(first);
    }
    for (Id child : forest_.children(node)) {
      if (--nodes_left_ < 0) break;
      if (is_text(child)) continue;
      std::string_view key = label(child);
      if (type_of(child) == Step::kArray && key.ends_with("[]")) key.remove_suffix(2);
      visit_value(child, type == Step::kArray ? enter(typed, Step::kElement)
                                              : enter(typed, Step::kName, key));
    }
    leave(outer);
  }

  void skip_value(Id value) {
    const auto pass = [&](Id node) {
      if (types_.empty() || is_text(node)) return false;
      do types_.remove_prefix(1);
      while (is_at_scalar_element());
      return true;
    };
    walk(forest_, value, pass, [](Id) {});
  }

  // Of the node that the next letter belongs to. Without letters, the tree says most of it.
  Step type_of(Id node) const {
    if (!types_.empty()) return json_step(types_[0]);
    if (label(node).ends_with("[]") || label(node) == "#array") return Step::kArray;
    const auto children = forest_.children(node);
    const bool has_keys = !children.empty() && !is_text(children[0]);
    return has_keys || label(node) == "#object" ? Step::kObject : Step::kString;
  }

  bool is_at_scalar_element() const { return !types_.empty() && types_[0] < 'a'; }
  std::string_view label(Id node) const {
    return unmarked(forest_.labels[forest_.node_labels[node]]);
  }
  bool is_text(Id node) const {
    return text_labels_[forest_.node_labels[node]] && forest_.children(node).empty();
  }

  // Counts one occurrence of a step below `parent`, and returns its path.
  Id enter(Id parent, Step step, std::string_view name = {}) {
    const Hash own = combine(Hash(step), hash_bytes(name));
    const Hash key = combine(parent == kNone ? 0 : result.keys[parent], own);
    const auto [path, is_new] = table_.insert(key, [&](Id at) { return result.keys[at] == key; });
    if (is_new) {
      const Hash place = parent == kNone ? 0 : result.places[parent];
      const bool is_name = step == Step::kName, is_type = step > Step::kElement;
      result.parents.push_back(parent);
      result.names.push_back(is_name ? result.texts.intern(name, text_table_) : kNone);
      result.steps.push_back(std::uint8_t(step));
      result.levels.push_back(parent == kNone ? 0 : result.levels[parent] + !is_type);
      result.keys.push_back(key);
      result.places.push_back(is_name ? own : combine(place, own));
      result.links.push_back(combine(place, own));
      tallies_.emplace_back();
    }
    Tally& tally = tallies_[path];
    if (tally.count++ == 0) touched_.push_back(path);
    if (tally.run++ == 0) open_.push_back(path);
    return path;
  }

  // Ends the parents of the paths that were entered since `open_` had this size.
  void leave(std::size_t first) {
    for (Id path : std::span(open_).subspan(first)) {
      Tally& tally = tallies_[path];
      tally.fewest = tally.holders++ ? std::min(tally.fewest, tally.run) : tally.run;
      tally.most = std::max(tally.most, tally.run);
      tally.run = 0;
    }
    open_.resize(first);
  }

  Id lacking(Id path) const {
    const Id parent = result.parents[path];
    return parent == kNone ? 0 : tallies_[parent].count - tallies_[path].holders;
  }

  void end_item() {
    Hash hash = 0;
    for (Id path : touched_) {
      const Tally& tally = tallies_[path];
      hash = combine(combine(hash, Hash(path) << 32 | lacking(path)),
                     Hash(tally.fewest) << 32 | tally.most);
    }
    const auto [shape, is_new] =
        shape_table_.insert(hash, [&](Id at) { return hashes_[at] == hash; });
    result.shapes.push_back(shape);
    if (is_new) {
      hashes_.push_back(hash);
      for (Id path : touched_) {
        result.paths.push_back(path);
        result.lacking.push_back(lacking(path));
        result.fewest.push_back(tallies_[path].fewest);
        result.most.push_back(tallies_[path].most);
      }
      result.offsets.push_back(std::ssize(result.paths));
    }
    for (Id path : touched_) tallies_[path] = {};
    touched_.clear();
  }

  const Forest& forest_;
  const std::span<const std::uint8_t> text_labels_;
  const Typing typing_;
  const int most_levels_;
  std::string_view types_;  // what is left of the item's
  double nodes_left_ = 0;
  IdTable table_, text_table_, shape_table_;
  std::vector<Hash> hashes_;  // of the shapes
  std::vector<Tally> tallies_;
  std::vector<Id> touched_, open_;
};

}  // namespace

Paths find_paths(const Forest& forest, std::span<const std::uint8_t> text_labels, Typing typing,
                 const std::vector<std::string_view>& types, int most_levels) {
  require(std::ssize(text_labels) == forest.labels.size(), "each label needs its flag");
  require(typing != Typing::kJson || std::ssize(types) == forest.size(), "each item needs types");
  require(most_levels < 256, "too many levels");
  Walker walker(forest, text_labels, typing, most_levels);
  for (Index item = 0; item < forest.size(); ++item) {
    if (item % 256 == 0) checkpoint();
    walker.add_item(item, typing == Typing::kJson ? types[item] : "");
  }
  return std::move(walker.result);
}

}  // namespace pysom
