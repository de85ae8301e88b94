#include "trees/readers/conllu.hpp"

#include <charconv>
#include <optional>
#include <utility>

namespace pysom {
namespace {

enum Column { kId, kForm, kLemma, kTag, kOwnTag, kFeatures, kHead, kRelation, kUsedColumns };
constexpr std::string_view kNames[] = {"ID",   "FORM",  "LEMMA", "UPOS",
                                       "XPOS", "FEATS", "HEAD",  "DEPREL"};

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == text.npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

// Removes and returns what stands before the first separator.
std::string_view cut(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

// At tabs or, if it has none, at spaces.
void split(std::string_view line, std::vector<std::string_view>& cells) {
  const bool has_tabs = line.find('\t') != line.npos;
  for (cells.clear(); !line.empty(); line = has_tabs ? line : trimmed(line))
    cells.push_back(trimmed(cut(line, has_tabs ? '\t' : ' ')));
}

std::optional<Index> whole_number(std::string_view text) {
  Index value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < 0) return {};
  return value;
}

}  // namespace

void ConlluParser::feed(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = trimmed(cut(text, '\n'));
    ++line_;
    if (line.empty()) continue;
    const bool follows_gap = line_ > last_filled_line_ + 1;
    is_single_spaced_ = is_single_spaced_ || (!follows_gap && last_filled_line_ > 0);
    last_filled_line_ = line_;
    // A comment or a first word starts a sentence too, so empty lines may be missing or doubled.
    const std::optional<Index> id = whole_number(line.substr(0, line.find_first_of("-.\t ")));
    const Index count = std::ssize(words_);
    const bool goes_on = id == count + 1 || line.starts_with(std::to_string(count) + ".");
    const bool is_parted = follows_gap && (is_single_spaced_ || !goes_on);
    if (has_tokens_ && (line.front() == '#' || is_parted || (id == 1 && !goes_on))) end_sentence();
    if (!first_line_) first_line_ = line_;
    line.front() == '#' ? read_comment(line.substr(1)) : read_token(line);
  }
}

void ConlluParser::read_comment(std::string_view comment) {
  const std::string_view key = trimmed(cut(comment, '=')), value = trimmed(comment);
  if (key == "global.columns") read_columns(value);
  if (key.starts_with("newdoc") && !is_in_document_head_) {
    std::ranges::fill(document_values_, "");
    is_in_document_head_ = true;
  }
  if (key == "sent_id" || key == "text") is_in_document_head_ = false;
  const bool is_of_document = is_in_document_head_ || key.starts_with("meta::");
  for (std::size_t at = 0; at < comments_.size(); ++at)
    if (key == comments_[at]) (is_of_document ? document_values_ : sentence_values_)[at] = value;
}

void ConlluParser::read_columns(std::string_view names) {
  split(names, cells_);
  n_columns_ = fewest_columns_ = std::ssize(cells_);
  for (int column = 0; column < kUsedColumns; ++column)
    positions_[column] = std::ranges::find(cells_, kNames[column]) - cells_.begin();
  if (positions_[kId] != 0) fail(line_, "the first of the columns must be ID");
}

void ConlluParser::read_token(std::string_view line) {
  has_tokens_ = true;
  is_in_document_head_ = false;
  split(line, cells_);
  const Index count = std::ssize(cells_);
  std::array<std::string_view, kUsedColumns> fields;
  for (int column = 0; column < kUsedColumns; ++column)
    fields[column] = positions_[column] < count ? cells_[positions_[column]] : "_";
  const std::size_t mark = fields[kId].find_first_of("-.");
  const std::optional<Index> id = whole_number(fields[kId].substr(0, mark));
  if (id && mark != line.npos) return;
  // A bad word still takes its place, so that the next sentence is seen to start.
  Word& word = words_.emplace_back();
  if (count < fewest_columns_ || count > n_columns_)
    return fail(line_,
                "expected " + (n_columns_ == 10 ? "ten" : std::to_string(n_columns_)) +
                    " columns parted by tabs, but found " + std::to_string(count) +
                    "; name other columns in a first line \"# global.columns = ID FORM ...\"");
  if (id != std::ssize(words_))
    return fail(line_, "expected the word numbered " + std::to_string(words_.size()));
  // Text that is tagged but not parsed has no heads.
  const std::optional<Index> head = fields[kHead] == "_" ? 0 : whole_number(fields[kHead]);
  if (!head) return fail(line_, "its head is not a word's number");
  word.form = fields[kForm];
  word.tag = fields[kTag] == "_" ? fields[kOwnTag] : fields[kTag];
  word.features = fields[kFeatures] == "_" ? "" : fields[kFeatures];
  word.relation = fields[kRelation];
  word.head = *head;
  word.line = line_;
}

void ConlluParser::fail(Index line, std::string cause) {
  if (!has_failed_) done_.errors.emplace_back(line, std::move(cause));
  has_failed_ = true;
}

void ConlluParser::end_sentence() {
  if (has_tokens_ && words_.empty()) fail(first_line_, "this sentence has no words");
  if (has_tokens_ && !has_failed_) build_tree();
  if (has_tokens_ && !has_failed_) {
    done_.lines.push_back(first_line_);
    auto& values = done_.values.emplace_back(sentence_values_);
    for (std::size_t at = 0; at < values.size(); ++at)
      if (values[at].empty()) values[at] = document_values_[at];
  }
  words_.clear();
  std::ranges::fill(sentence_values_, "");
  has_tokens_ = has_failed_ = false;
  first_line_ = 0;
}

void ConlluParser::build_tree() {
  // Each word's list holds its dependents and itself, in order. List 0 holds the roots.
  const Index count = std::ssize(words_);
  std::vector<std::vector<Index>> parts(count + 1);
  for (Index id = 1; id <= count; ++id) {
    const Word& word = words_[id - 1];
    if (word.head > count || word.head == id)
      return fail(word.line, "its head is not another word of the sentence");
    parts[word.head].push_back(id);
    parts[id].push_back(id);
  }
  const bool has_one_root = parts[0].size() == 1;
  if (!has_one_root) builder_.open("#sentence");
  Index reached = 0;
  std::vector<std::pair<Index, std::size_t>> path{{0, 0}};
  while (!path.empty()) {
    const auto [id, next] = path.back();
    if (next == parts[id].size()) {
      path.pop_back();
      if (id != 0 || !has_one_root) builder_.close();
      continue;
    }
    ++path.back().second;
    if (const Index part = parts[id][next]; part == id) {
      add_own_node(words_[id - 1]);
      ++reached;
    } else {
      builder_.open(words_[part - 1].relation);
      path.emplace_back(part, 0);
    }
  }
  if (reached == count) return builder_.end_item();
  builder_.discard_item();
  fail(first_line_, "the heads of this sentence form a cycle");
}

void ConlluParser::add_own_node(const Word& word) {
  builder_.open(word.tag);
  for (std::string_view rest = word.features; reads_features_ && !rest.empty();)
    builder_.leaf(std::string("@").append(cut(rest, '|')));
  if (reads_text_) builder_.words(word.form);
  builder_.close();
}

Sentences ConlluParser::release() {
  Sentences released;
  std::swap(released, done_);
  released.forest = builder_.finish();
  return released;
}

}  // namespace pysom
