#pragma once
// The lines of SVM-light-TK and KeLP, whose trees and vectors stand between markers:
//   |BT| (tree) |BT| (tree) |ET| 1:0.5 |BV| 2:1 |EV|          trees 0 and 1, vector0 and vector1
//   (tree) |STD| 1:0.5                                        the same program's first version
//   |BT:t| (tree) |ET| |BV:v| a:1 |EV| |BDV:d| 0.5 1 |EDV|    t, v and d
//   |<| |BT:t| (tree) |ET| |,| |BT:t| (tree) |ET| |>|         a pair: left.t and right.t

#include <string>

#include "trees/forest/brackets.hpp"

namespace pysom {

struct Field {
  enum class Kind { kTree, kSparseVector, kDenseVector };
  Kind kind;
  std::string name;
  std::size_t begin, end;
};

// Where the first marker of the line stands, or npos if it is not a line of these programs.
std::size_t find_first_marker(std::string_view line, std::size_t start);

// The trees and vectors from the marker at `at` on. Other fields, such as KeLP's strings, are left
// out. Throws SyntaxError.
std::vector<Field> split_fields(std::string_view line, std::size_t at);

// One vector of each line: a row of `values`, whose columns are named as the file names them.
struct VectorRows {
  std::string name;
  Strings columns{};
  IdTable column_table{};
  Sparse<double> values{};

  // Adds to the row in hand. Throws SyntaxError.
  void parse(std::string_view line, const Field& field);
  void discard_row();
};

}  // namespace pysom
