#pragma once
// Lines of fields, two of which name an edge's ends. The caller works out the layout.

#include "graphs/readers/fields.hpp"

namespace pysom {

struct EdgeLayout {
  char separator;                // a space stands for any run of spaces and tabs
  Index source, target, weight;  // columns; the weight's is -1 if there is none
  Index least_fields, most_fields;
  bool hash_starts_names;  // "#x" at the start of a line; "# x" is always a comment
};

// Where a weight was first written in each style; 0 if nowhere.
struct NumberStyles {
  Index point = 0, comma = 0, comma_or_thousands = 0;
};

class EdgeListParser {
 public:
  explicit EdgeListParser(const EdgeLayout& layout) : layout_(layout) {
    require(layout.source >= 0 && layout.target >= 0, "a column is negative");
  }

  // `text` is whole lines, the first of which has this number. Throws GraphSyntaxError.
  void feed(std::string_view text, Index first_line);

  Names names;
  std::vector<Index> first_lines;  // of each name
  std::vector<Id> sources, targets;
  std::vector<double> weights;  // NaN where a line has none; empty if no line has one
  NumberStyles styles;
  Index doubtful_comment =
      0;  // the first line that was skipped as a comment but has an edge's form

 private:
  void split(std::string_view line, Index number);
  void add_edge(Index line);
  double read_weight(std::string_view text, Index line);

  EdgeLayout layout_;
  std::vector<std::string_view> fields_;
  std::string unquoted_;
};

}  // namespace pysom
