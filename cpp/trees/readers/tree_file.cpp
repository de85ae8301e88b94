#include "trees/readers/tree_file.hpp"

#include "common/parallel.hpp"
#include "trees/forest/brackets.hpp"

namespace pysom {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view trim(std::string_view text) {
  text.remove_prefix(skip_space(text, 0));
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr bool is_separator(char c) { return c == ',' || c == ';' || c == ':'; }

struct TreeField {
  std::string_view name;
  std::size_t begin, end;
};

class Parser {
 public:
  Parser(std::string_view text, const TreeFileOptions& options)
      : text_(text), options_(options), line_(options.first_line) {}

  TreeBlock run() {
    std::size_t at = 0;
    while ((at = skip_space(text_, at)) < text_.size()) {
      if (block_.lines.size() % 1024 == 0) checkpoint();
      if (is_comment(at)) {
        at = line_end(at);
        continue;
      }
      try {
        const Index line = line_at(at);
        at = record(at);
        if (!block_.ambiguous.empty()) break;
        builder_.end_item();
        block_.classes.push_back(std::move(class_));
        block_.lines.push_back(line);
      } catch (const SyntaxError& error) {
        builder_.discard_item();
        if (error.is_unfinished && spans_lines_ && !options_.is_last_block) break;
        block_.errors.push_back({line_at(error.position), error.cause});
        if (!options_.skip_errors) break;
        // Indented lines belong to the bad record.
        at = line_end(error.position);
        while (at + 1 < text_.size() && spans_lines_ && is_space(text_[at + 1]))
          at = line_end(at + 1);
        at = std::max(at, counted_to_);
      }
    }
    block_.consumed = at;
    block_.next_line = line_at(at);
    block_.forest = builder_.finish();
    return std::move(block_);
  }

 private:
  // Positions only move forward, so each byte is counted once.
  Index line_at(std::size_t at) {
    if (at > counted_to_)
      line_ += std::count(text_.begin() + counted_to_, text_.begin() + at, '\n');
    counted_to_ = std::max(at, counted_to_);
    return line_;
  }
  std::size_t line_end(std::size_t at) const {
    return std::min(text_.find('\n', at), text_.size());
  }

  // "#" starts a comment, unless it starts a class such as #news.
  bool is_comment(std::size_t at) const {
    if (text_[at] != '#') return false;
    const auto line = trim(text_.substr(at, line_end(at) - at));
    const bool ends_like_record = line.ends_with(')') || line.find("|BT") != npos;
    return line.size() == 1 || is_space(line[1]) || line[1] == '#' || !ends_like_record;
  }

  std::size_t record(std::size_t at) {
    class_.reset();
    spans_lines_ = text_[at] == '(';
    if (spans_lines_) return plain_tree(at);
    const std::size_t end = line_end(at);
    const auto line = text_.substr(0, end);
    if (line.find("|BT", at) != npos) return marked_line(line, at), end;
    if (line[at] == ')') throw SyntaxError{at, "this \")\" closes nothing"};
    const std::size_t bracket = line.find('(', at);
    if (bracket == npos)
      throw SyntaxError{at, "this line holds no tree; remove it, or start it with \"# \""};
    const auto head = line.substr(at, bracket - at);
    const std::size_t colon = head.find(':');
    if (colon != npos && colon + 1 < head.size() && !is_space(head.back())) {
      set_class(head.substr(0, colon));
      return require_end(line, parse_inex(line, at + colon + 1, builder_)), end;
    }
    if (!is_space(head.back()) && !is_separator(head.back()))
      throw SyntaxError{at, "expected (tree), class (tree) or class:label(children)"};
    // A title such as "Parsed questions (2020)" must not pass for a class and a tree.
    if (head.find('\t') == npos && trim(head).find(' ') != npos && head.find_first_of(",;") == npos)
      throw SyntaxError{at,
                        "several words stand before the tree; put a tab after a class, or "
                        "start a title with \"# \""};
    auto name = trim(head);
    if (name.size() > 1 && is_separator(name.back())) name.remove_suffix(1);
    set_class(name);
    spans_lines_ = true;
    return plain_tree(bracket);
  }

  std::size_t plain_tree(std::size_t at) {
    const std::size_t end = parse_brackets(text_, at, builder_);
    std::size_t next = end;
    while (next < text_.size() && text_[next] != '\n' && is_space(text_[next])) ++next;
    if (next < text_.size() && text_[next] != '\n' && (text_[next] != '(' || class_))
      require_end(text_.substr(0, line_end(next)), next);
    return end;
  }

  static void require_end(std::string_view line, std::size_t at) {
    at = skip_space(line, at);
    if (at < line.size() && line[at] != '#')
      throw SyntaxError{at,
                        line[at] == ')' ? "this \")\" closes nothing" : "text follows the tree"};
  }

  void set_class(std::string_view name) {
    if (name = trim(name); !name.empty()) class_ = name;
  }

  void marked_line(std::string_view line, std::size_t start) {
    const std::size_t first_marker = line.find("|B", start);
    auto head = line.substr(start, first_marker - start);
    for (const char* extra : {" qid:", " cost:", " sid:"}) head = head.substr(0, head.find(extra));
    set_class(head);
    block_.has_choice = true;

    std::vector<TreeField> fields;
    for (std::size_t at = line.find("|BT", start); at != npos;) {
      const std::size_t close = line.find('|', at + 1);
      if (close == npos) throw SyntaxError{at, "the marker |BT lacks its closing \"|\""};
      const std::size_t next = line.find("|BT", close + 1);
      const std::size_t end = std::min(next, line.substr(0, next).find("|ET|", close + 1));
      if (end == npos) throw SyntaxError{at, "the last tree of this line lacks its |ET|"};
      const std::size_t name = std::min(at + 4, close);
      fields.push_back({line.substr(name, close - name), close + 1, end});
      at = next;
    }
    const auto tail = trim(line.substr(fields.back().end + 4));
    block_.has_vectors |= line.find("|BV", start) != npos || line.find("|BDV", start) != npos ||
                          (!tail.empty() && tail[0] >= '0' && tail[0] <= '9');
    if (const TreeField* field = choose(fields, start)) {
      const auto text = line.substr(0, field->end);
      require_end(text, parse_brackets(text, skip_space(text, field->begin), builder_));
    }
  }

  const TreeField* choose(const std::vector<TreeField>& fields, std::size_t start) {
    std::vector<const TreeField*> matches;
    for (Index i = 0; i < std::ssize(fields); ++i)
      if (options_.tree_name ? fields[i].name == *options_.tree_name
                             : options_.tree_position.value_or(i) == i)
        matches.push_back(&fields[i]);
    if (matches.size() == 1) return matches[0];
    std::vector<std::string> names;
    for (Index i = 0; i < std::ssize(fields); ++i)
      names.push_back(fields[i].name.empty() || (options_.tree_name && !matches.empty())
                          ? std::to_string(i)
                          : std::string(fields[i].name));
    if (!matches.empty()) return block_.ambiguous = names, nullptr;
    std::string cause =
        "this line has no tree " +
        options_.tree_name.value_or(std::to_string(options_.tree_position.value_or(0))) +
        "; it has:";
    for (const auto& name : names) cause += " " + name;
    throw SyntaxError{start, cause};
  }

  std::string_view text_;
  const TreeFileOptions& options_;
  TreeBlock block_;
  ForestBuilder builder_;
  std::optional<std::string> class_;
  bool spans_lines_ = false;
  Index line_;
  std::size_t counted_to_ = 0;
};

}  // namespace

TreeBlock parse_tree_file(std::string_view text, const TreeFileOptions& options) {
  return Parser(text, options).run();
}

}  // namespace pysom
