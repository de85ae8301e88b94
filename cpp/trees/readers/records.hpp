#pragma once
// Files of trees. The start of each record tells its format:
//   (tree)                  Penn brackets, on one line or many
//   head (tree)             the same after a class, or a name and a class
//   head |BT| ...           SVM-light-TK and KeLP: see marked_line.hpp
//   class:label(child($))   INEX

#include <variant>

#include "trees/readers/marked_line.hpp"

namespace pysom {

// The name of a tree or vector, or the position of a tree.
using FieldChoice = std::variant<Index, std::string>;

struct RecordOptions {
  std::vector<FieldChoice> choices;  // none means all of a line
  Index first_line = 1;
  bool is_last_block = true;  // if not, an unfinished last record is left for the next block
  bool skip_errors = false;
};

struct RecordBlock {
  Forest trees;  // each tree of each record, as an item of its own
  Strings tree_names;
  std::vector<Id> tree_records, tree_name_ids;  // by tree
  std::vector<VectorRows> vectors;              // each has a row for each record
  std::vector<std::string> heads;               // what stands before the trees, less qid:1 and such
  std::vector<bool> are_marked;                 // by record
  std::vector<Index> lines;
  std::vector<std::pair<Index, std::string>> errors;  // lines and causes; one unless skipped
  std::size_t consumed = 0;
  Index next_line = 1;
};

// `text` is UTF-8 and ends with a whole line.
RecordBlock parse_records(std::string_view text, const RecordOptions& options);

}  // namespace pysom
