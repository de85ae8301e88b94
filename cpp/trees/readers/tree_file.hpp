#pragma once
// Files of trees. The start of each record tells its format:
//   (tree)                                 Penn brackets, on one line or many
//   class (tree)                           the same after a class
//   class |BT| (tree) |BT| (tree) |ET| ... SVM-light-TK
//   class |BT:name| (tree) |ET| ...        KeLP
//   class:label(child($))                  INEX

#include <optional>
#include <string>

#include "trees/forest/forest.hpp"

namespace pysom {

struct TreeFileOptions {
  std::optional<std::string> tree_name;
  std::optional<Index> tree_position;
  Index first_line = 1;
  bool is_last_block = true;  // if not, an unfinished last record is left for the next block
  bool skip_errors = false;
};

struct LineError {
  Index line;
  std::string cause;
};

struct TreeBlock {
  Forest forest;
  std::vector<std::optional<std::string>> classes;
  std::vector<Index> lines;
  std::vector<LineError> errors;  // at most one unless errors are skipped
  std::size_t consumed = 0;
  Index next_line = 1;
  bool has_vectors = false;
  bool has_choice = false;             // some record could have held several trees
  std::vector<std::string> ambiguous;  // the trees of a line where none was chosen; parsing stops
};

// `text` is UTF-8 and ends with a whole line.
TreeBlock parse_tree_file(std::string_view text, const TreeFileOptions& options);

}  // namespace pysom
