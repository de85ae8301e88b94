#include "trees/readers/marked_line.hpp"

#include <charconv>
#include <cmath>
#include <map>
#include <optional>

namespace pysom {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t kMostNestedPairs = 16;  // a pair of pairs is the deepest in use
constexpr double kLargestValue = 1e100;       // sums of squares then stay finite

struct Marker {
  std::string_view type, name;  // "BT" and "grct" in |BT:grct|
  std::size_t begin, end;

  bool is_of_pair() const { return type == "<" || type == "," || type == ">"; }
};

std::optional<Marker> marker_at(std::string_view line, std::size_t at) {
  if (at >= line.size() || line[at] != '|') return {};
  const std::size_t close = line.find('|', at + 1);
  if (close == npos) return {};
  const auto inside = line.substr(at + 1, close - at - 1);
  const std::size_t colon = std::min(inside.find(':'), inside.size());
  const Marker marker{inside.substr(0, colon), inside.substr(std::min(colon + 1, inside.size())),
                      at, close + 1};
  const auto type = marker.type;
  const bool is_field = type.size() > 1 && (type[0] == 'B' || type[0] == 'E') &&
                        std::ranges::all_of(type, [](char c) { return c >= 'A' && c <= 'Z'; });
  if (is_field || type == "STD" || marker.is_of_pair()) return marker;
  return {};
}

template <class Accept>
std::optional<Marker> find_marker(std::string_view line, std::size_t at, Accept accept) {
  for (at = line.find('|', at); at != npos; at = line.find('|', at + 1))
    if (const auto marker = marker_at(line, at); marker && accept(marker->type)) return marker;
  return {};
}

constexpr auto any_type = [](std::string_view) { return true; };

class Splitter {
 public:
  explicit Splitter(std::string_view line) : line_(line) {}

  std::vector<Field> run(std::size_t at) {
    while ((at = skip_space(line_, at)) < line_.size() && line_[at] != '#') {
      const auto marker = marker_at(line_, at);
      if (!marker) throw SyntaxError{at, "text stands outside the markers, such as |BT| and |ET|"};
      at = after(*marker);
    }
    if (scopes_.size() > 1) throw SyntaxError{at, "a pair of this line lacks its |>|"};
    return std::move(fields_);
  }

 private:
  struct Scope {
    std::string prefix;
    bool is_left = false;
    Index n_trees = 0, n_vectors = 0;
  };

  // Takes what follows the marker, and returns where that ends.
  std::size_t after(const Marker& marker) {
    if (marker.is_of_pair()) return after_pair_marker(marker);
    if (marker.type == "BT") {
      const auto close = find_marker(line_, marker.end, [](std::string_view type) {
        return type == "BT" || type == "ET" || type == "STD";
      });
      if (!close) throw SyntaxError{marker.begin, "the last tree of this line lacks its |ET|"};
      add(Field::Kind::kTree, marker, close->begin);
      is_svmlight_ = marker.name.empty();
      return close->begin;
    }
    if (marker.type == "BV") return vector(Field::Kind::kSparseVector, marker);
    if (marker.type == "BDV") return vector(Field::Kind::kDenseVector, marker);
    // SVM-light's first vector has no marker of its own.
    if ((marker.type == "ET" || marker.type == "STD") && is_svmlight_)
      return vector(Field::Kind::kSparseVector, marker);
    if (marker.type[0] != 'B') return marker.end;
    const std::string closing = "|E" + std::string(marker.type.substr(1)) + "|";
    const std::size_t close = line_.find(closing, marker.end);
    if (close == npos) throw SyntaxError{marker.begin, "a field of this line lacks its " + closing};
    return close + closing.size();
  }

  std::size_t after_pair_marker(const Marker& marker) {
    if (marker.type != "<") {
      if (scopes_.size() == 1 || scopes_.back().is_left != (marker.type == ","))
        throw SyntaxError{marker.begin, "a pair is written |<| first |,| second |>|"};
      scopes_.pop_back();
    }
    if (marker.type == ">") return marker.end;
    if (scopes_.size() > kMostNestedPairs)
      throw SyntaxError{marker.begin, "pairs are nested past the limit of 16 levels"};
    const bool is_left = marker.type == "<";
    scopes_.push_back({scopes_.back().prefix + (is_left ? "left." : "right."), is_left});
    const auto next = find_marker(line_, marker.end, any_type);  // past the member's own labels
    return next ? next->begin : line_.size();
  }

  std::size_t vector(Field::Kind kind, const Marker& marker) {
    // A comment may follow a vector that is not closed. KeLP's features may hold a "#".
    const auto text = marker.name.empty() ? line_.substr(0, comment_from(marker.end)) : line_;
    const auto next = find_marker(text, marker.end, any_type);
    const std::size_t end = next ? next->begin : text.size();
    if (!next && !marker.name.empty())
      throw SyntaxError{marker.begin, "the last vector of this line lacks its |EV|"};
    add(kind, marker, end);
    return end;
  }

  std::size_t comment_from(std::size_t at) {
    if (comment_ < at) comment_ = line_.find('#', at);
    return comment_;
  }

  void add(Field::Kind kind, const Marker& marker, std::size_t end) {
    Scope& scope = scopes_.back();
    const std::string numbered = kind == Field::Kind::kTree
                                     ? std::to_string(scope.n_trees++)
                                     : "vector" + std::to_string(scope.n_vectors++);
    std::string name = scope.prefix + (marker.name.empty() ? numbered : std::string(marker.name));
    if (!marker.name.empty())
      if (const Index uses = ++uses_[name]; uses > 1) name.append(".").append(std::to_string(uses));
    fields_.push_back({kind, std::move(name), marker.end, end});
  }

  std::string_view line_;
  std::vector<Scope> scopes_{1};
  std::vector<Field> fields_;
  std::map<std::string, Index> uses_;
  std::size_t comment_ = 0;
  bool is_svmlight_ = true;
};

std::optional<double> number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return std::abs(value) < kLargestValue ? std::optional(value) : std::nullopt;
}

}  // namespace

std::size_t find_first_marker(std::string_view line, std::size_t start) {
  const auto first = find_marker(line, start, any_type);
  if (!first) return npos;
  const auto before_tree = line.substr(0, line.find('(', start));
  const bool has_vector = find_marker(before_tree, first->begin, [](std::string_view type) {
                            return type == "BV" || type == "BDV" || type == "ET" || type == "STD";
                          }).has_value();
  const bool has_tree = line.find("|BT", first->begin) != npos;
  return first->begin < before_tree.size() && (has_vector || has_tree) ? first->begin : npos;
}

std::vector<Field> split_fields(std::string_view line, std::size_t at) {
  return Splitter(line).run(at);
}

void VectorRows::parse(std::string_view line, const Field& field) {
  const bool is_dense = field.kind == Field::Kind::kDenseVector;
  const auto is_gap = [&](char c) { return is_space(c) || (is_dense && c == ','); };
  Index position = 0;
  for (std::size_t at = field.begin; at < field.end; ++at) {
    const std::size_t start = at;
    while (at < field.end && !is_gap(line[at])) ++at;
    const auto entry = line.substr(start, at - start);
    if (entry.empty()) continue;
    const std::size_t colon = entry.rfind(':');
    const auto value = is_dense       ? number(entry)
                       : colon < npos ? number(entry.substr(colon + 1))
                                      : std::nullopt;
    if (!value)
      throw SyntaxError{start, "the vector " + name + " holds \"" + std::string(entry) +
                                   "\", where " + (is_dense ? "a number" : "feature:number") +
                                   " should be; numbers are finite and below 1e100"};
    const Id column = is_dense ? columns.intern(std::to_string(position++), column_table)
                               : columns.intern(entry.substr(0, colon), column_table);
    if (*value != 0) values.push(column, *value);
  }
  values.n_columns = columns.size();
}

void VectorRows::discard_row() {
  values.columns.resize(values.offsets.back());
  values.values.resize(values.offsets.back());
  values.n_columns = columns.size();
}

}  // namespace pysom
