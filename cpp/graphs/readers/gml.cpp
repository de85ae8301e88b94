#include "graphs/readers/gml.hpp"

#include "common/parallel.hpp"

namespace pysom {
namespace {

constexpr std::size_t kMaxDepth = 100;

class Tokens {
 public:
  explicit Tokens(std::string_view text) : text_(text) {}
  Index line() const { return line_; }

  // Empty at the end of the text.
  std::string_view next() {
    for (; at_ < text_.size() && (is_space(text_[at_]) || text_[at_] == '#'); ++at_) {
      if (text_[at_] == '#') at_ = std::min(text_.find('\n', at_), text_.size()) - 1;
      line_ += text_[at_] == '\n';
    }
    if (at_ == text_.size()) return {};
    const std::size_t start = at_++;
    if (text_[start] == '"') {
      const std::size_t end = text_.find('"', at_);
      if (end == text_.npos) throw GraphSyntaxError{line_, "a quote is left open"};
      line_ += std::count(text_.begin() + start, text_.begin() + end, '\n');
      at_ = end + 1;
      return text_.substr(start, end - start);
    }
    if (!is_bracket(text_[start]))
      while (at_ < text_.size() && !is_space(text_[at_]) && !is_bracket(text_[at_]) &&
             text_[at_] != '"')
        ++at_;
    return text_.substr(start, at_ - start);
  }

 private:
  static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
  static bool is_bracket(char c) { return c == '[' || c == ']'; }

  std::string_view text_;
  std::size_t at_ = 0;
  Index line_ = 1;
};

bool is_word(std::string_view token, std::string_view word) {
  return std::ranges::equal(token, word, [](char a, char b) { return (a | 0x20) == b; });
}

struct OpenList {
  RecordTable* table;  // that takes its values, if any
  std::string prefix;
  Index line;
};

}  // namespace

Gml parse_gml(std::string_view text) {
  Gml gml;
  Tokens tokens(text);
  std::vector<OpenList> open{{nullptr, "", 1}};
  Index count = 0;
  for (std::string_view key; !(key = tokens.next()).empty();) {
    if (++count % 65536 == 0) checkpoint();
    const Index line = tokens.line();
    if (key == "]") {
      if (open.size() == 1) throw GraphSyntaxError{line, "this \"]\" closes nothing"};
      open.pop_back();
      continue;
    }
    const char letter = key[0] | 0x20;
    if (!(letter >= 'a' && letter <= 'z') && key[0] != '_' && !(key[0] & 0x80))
      throw GraphSyntaxError{
          line, "expected a key, such as node or id; does a value above lack its quotes?"};
    const std::string_view value = tokens.next();
    if (value.empty() || value == "]")
      throw GraphSyntaxError{line, "the key " + std::string(key) + " has no value"};
    const OpenList& list = open.back();
    if (value == "[") {
      if (open.size() > kMaxDepth)
        throw GraphSyntaxError{line, "lists are nested past the limit of 100"};
      RecordTable* starts = nullptr;
      const bool is_record = is_word(key, "node") || is_word(key, "edge");
      if (open.size() == 1 && is_word(key, "graph"))
        starts = &gml.graphs;
      else if (is_record && open.size() == 2 && list.table)
        starts = is_word(key, "node") ? &gml.nodes : &gml.edges;
      else if (is_record && list.prefix.empty() && (list.table || open.size() == 1))
        throw GraphSyntaxError{line, "this " + std::string(key) +
                                         " is not directly in the graph; check the brackets above"};
      if (starts) starts->start(line);
      open.push_back(starts ? OpenList{starts, "", line}
                            : OpenList{list.table, list.prefix + std::string(key) + ".", line});
    } else if (list.table) {
      const Id name = list.prefix.empty() ? gml.keys.intern(key)
                                          : gml.keys.intern(list.prefix + std::string(key));
      list.table->add(Id(list.table->lines.size() - 1), name, gml.values.intern(value));
    }
  }
  if (open.size() > 1)
    throw GraphSyntaxError{open.back().line,
                           "the list that opens here lacks its \"]\"; is the file cut short?"};
  return gml;
}

}  // namespace pysom
