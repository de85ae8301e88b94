#include "trees/readers/records.hpp"

#include "common/parallel.hpp"
#include "trees/forest/joining.hpp"

namespace pysom {
namespace {

constexpr auto npos = std::string_view::npos;
// Each name costs a place in every record. Re-ranking files, the fullest, have about ten.
constexpr Index kMostNames = 256;

std::string_view trim(std::string_view text) {
  text.remove_prefix(skip_space(text, 0));
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr bool is_separator(char c) { return c == ',' || c == ';' || c == ':'; }

// SVM-light's qid:1, cost:2 and sid:3 follow the class, and are no part of it.
std::string_view without_extras(std::string_view head) {
  for (const char* extra : {"qid:", "cost:", "sid:"})
    if (const std::size_t at = head.find(extra); at != npos && at > 0 && is_space(head[at - 1]))
      head = head.substr(0, at);
  return head;
}

// "grct" chooses a pair's left.grct and right.grct too, and "left" all of its first member.
bool is_named(std::string_view name, const std::string& choice) {
  return name == choice || name.ends_with('.' + choice) || name.starts_with(choice + ".");
}

std::string text_of(const FieldChoice& choice) {
  const Index* position = std::get_if<Index>(&choice);
  return position ? std::to_string(*position) : std::get<std::string>(choice);
}

bool is_blank(std::string_view line, const Field& field) {
  return skip_space(line, field.begin) >= field.end;
}

class Parser {
 public:
  Parser(std::string_view text, const RecordOptions& options)
      : text_(text), options_(options), line_(options.first_line) {}

  RecordBlock run() {
    std::size_t at = 0;
    for (Index count = 0; (at = skip_space(text_, at)) < text_.size(); ++count) {
      if (count % 1024 == 0) checkpoint();
      if (is_comment(at)) {
        at = line_end(at);
        continue;
      }
      try {
        const Index line = line_at(at);
        at = record(at);
        keep_record(line);
      } catch (const SyntaxError& error) {
        discard_record();
        if (error.is_unfinished && spans_lines_ && !options_.is_last_block) break;
        block_.errors.emplace_back(line_at(error.position), error.cause);
        if (!options_.skip_errors) break;
        at = resume_after(error);
      }
    }
    block_.consumed = at;
    block_.next_line = line_at(at);
    block_.trees = builder_.finish();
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

  void keep_record(Index line) {
    for (VectorRows& vector : block_.vectors) vector.values.end_row();
    block_.heads.emplace_back(trim(head_));
    block_.are_marked.push_back(is_marked_);
    block_.lines.push_back(line);
  }

  // Its finished trees stay in the forest, but belong to no record.
  void discard_record() {
    builder_.discard_item();
    for (VectorRows& vector : block_.vectors) vector.discard_row();
    auto& records = block_.tree_records;
    for (auto at = records.rbegin(); at != records.rend() && *at == std::ssize(block_.lines); ++at)
      *at = kNone;
  }

  std::size_t resume_after(const SyntaxError& error) {
    if (error.is_unfinished && spans_lines_ && unclosed_.empty())
      unclosed_ = unclosed_brackets(text_, error.position);
    // Indented lines belong to the bad record.
    std::size_t at = line_end(error.position);
    while (at + 1 < text_.size() && spans_lines_ && is_space(text_[at + 1])) at = line_end(at + 1);
    return std::max(at, counted_to_);
  }

  // "#" starts a comment, unless it starts a record whose class is like #news.
  bool is_comment(std::size_t at) const {
    if (text_.substr(at).starts_with("*x*")) return true;  // the Penn Treebank's banner
    if (text_[at] != '#') return false;
    const auto line = trim(text_.substr(at, line_end(at) - at));
    const auto is_letter = [](unsigned char c) {
      return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c >= 0x80;
    };
    if (line.size() == 1 || !is_letter(line[1])) return true;
    if (find_first_marker(line, 0) != npos) return false;
    return !line.ends_with(')') || is_title(line.substr(0, line.find('(')));
  }

  // "Parsed questions (2020)" must not pass for a class and a tree.
  static bool is_title(std::string_view head) {
    head = without_extras(head);
    return head.find_first_of("\t,;") == npos && trim(head).find(' ') != npos;
  }

  std::size_t record(std::size_t at) {
    head_ = {};
    is_marked_ = false;
    spans_lines_ = text_[at] == '(';
    if (spans_lines_) return plain_tree(at);
    const std::size_t end = line_end(at);
    const auto line = text_.substr(0, end);
    if (const std::size_t marker = find_first_marker(line, at); marker != npos) {
      head_ = without_extras(line.substr(at, marker - at));
      is_marked_ = true;
      take_fields(line, split_fields(line, marker), at);
      return end;
    }
    if (line[at] == ')') throw SyntaxError{at, "this \")\" closes nothing"};
    const std::size_t bracket = line.find('(', at);
    if (bracket == npos)
      throw SyntaxError{at, "this line holds no tree; remove it, or start it with \"# \""};
    const auto head = line.substr(at, bracket - at);
    const std::size_t colon = head.find(':');
    if (colon != npos && colon + 1 < head.size() && !is_space(head.back()) &&
        !is_separator(head.back())) {
      head_ = head.substr(0, colon);
      require_end(line, parse_inex(line, at + colon + 1, builder_));
      end_only_tree(at);
      return end;
    }
    if (!is_space(head.back()) && !is_separator(head.back()))
      throw SyntaxError{at, "expected (tree), class (tree) or class:label(children)"};
    if (is_title(head))
      throw SyntaxError{at,
                        "several words stand before the tree; put a tab after a class, or "
                        "start a title with \"# \""};
    head_ = without_extras(head);
    spans_lines_ = true;
    return plain_tree(bracket);
  }

  std::size_t plain_tree(std::size_t at) {
    // Finding this out anew would take each of many unclosed trees to the end of the text.
    if (const auto open = std::ranges::lower_bound(unclosed_, at);
        open != unclosed_.end() && *open == at)
      throw unclosed(at, unclosed_.end() - open);
    const std::size_t end = parse_brackets(text_, at, builder_);
    std::size_t next = end;
    while (next < text_.size() && text_[next] != '\n' && is_space(text_[next])) ++next;
    if (text_.substr(next).starts_with("|STD|")) {
      builder_.discard_item();  // it is read again, if it is chosen
      const auto line = text_.substr(0, line_end(next));
      auto fields = split_fields(line, next);
      fields.insert(fields.begin(), {Field::Kind::kTree, "0", at, end});
      is_marked_ = true;
      take_fields(line, fields, at);
      return line.size();
    }
    if (next < text_.size() && text_[next] != '\n' && (text_[next] != '(' || !head_.empty()))
      require_end(text_.substr(0, line_end(next)), next);
    end_only_tree(at);
    return end;
  }

  static void require_end(std::string_view line, std::size_t at) {
    at = skip_space(line, at);
    if (at < line.size() && line[at] != '#')
      throw SyntaxError{at,
                        line[at] == ')' ? "this \")\" closes nothing" : "text follows the tree"};
  }

  void end_only_tree(std::size_t start) {
    if (options_.choices.size() > 1)
      throw SyntaxError{start, "this line has one tree, but the option tree names several"};
    end_tree("0", start);
  }

  void end_tree(std::string_view name, std::size_t start) {
    block_.tree_name_ids.push_back(name_id(block_.tree_names, tree_table_, name, start));
    block_.tree_records.push_back(Id(block_.lines.size()));
    builder_.end_item();
  }

  static Id name_id(Strings& names, IdTable& table, std::string_view name, std::size_t start) {
    const auto is_name = [&](Id id) { return names[id] == name; };
    if (names.size() == kMostNames && table.find(hash_bytes(name), is_name) == kNone)
      throw SyntaxError{start, "the file is past the limit of 256 trees, or vectors, on a line"};
    return names.intern(name, table);
  }

  void take_fields(std::string_view line, const std::vector<Field>& fields, std::size_t start) {
    for (const Field& field : options_.choices.empty() ? fields : chosen(line, fields, start)) {
      if (field.kind == Field::Kind::kTree) {
        const auto text = line.substr(0, field.end);
        if (is_blank(line, field))
          builder_.leaf(kEmptyTree);
        else
          require_end(text, parse_brackets(text, skip_space(text, field.begin), builder_));
        end_tree(field.name, start);
      } else if (!is_blank(line, field)) {
        const Id id = name_id(vector_names_, vector_table_, field.name, start);
        if (id == std::ssize(block_.vectors)) {
          block_.vectors.push_back({field.name});
          block_.vectors.back().values.offsets.resize(block_.lines.size() + 1);
        }
        block_.vectors[id].parse(line, field);
      }
    }
  }

  // A tree chosen by its position is named by that.
  std::vector<Field> chosen(std::string_view line, const std::vector<Field>& fields,
                            std::size_t start) const {
    std::vector<Field> result;
    std::vector<bool> is_taken(fields.size());
    for (const FieldChoice& choice : options_.choices) {
      const std::string* name = std::get_if<std::string>(&choice);
      bool is_found = false;
      for (Index at = 0, trees = 0; at < std::ssize(fields); ++at) {
        const Index position = fields[at].kind == Field::Kind::kTree ? trees++ : -1;
        if (name ? !is_named(fields[at].name, *name) : position != std::get<Index>(choice))
          continue;
        is_found = true;
        if (is_taken[at]) continue;
        is_taken[at] = true;
        result.push_back(fields[at]);
        if (!name) result.back().name = text_of(choice);
      }
      if (is_found) continue;
      std::string cause = "this line has no tree " + text_of(choice) + "; it has:";
      for (const Field& field : fields)
        if (field.kind == Field::Kind::kTree || !is_blank(line, field)) cause += " " + field.name;
      throw SyntaxError{start, cause};
    }
    return result;
  }

  std::string_view text_, head_;
  const RecordOptions& options_;
  RecordBlock block_;
  ForestBuilder builder_;
  Strings vector_names_;
  IdTable tree_table_, vector_table_;
  std::vector<std::size_t> unclosed_;
  bool spans_lines_ = false, is_marked_ = false;
  Index line_;
  std::size_t counted_to_ = 0;
};

}  // namespace

RecordBlock parse_records(std::string_view text, const RecordOptions& options) {
  return Parser(text, options).run();
}

}  // namespace pysom
