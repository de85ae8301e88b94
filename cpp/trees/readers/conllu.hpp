#pragma once
// CoNLL-U sentences as trees. A word becomes
//   (relation  left dependents...  (TAG @Feature=Value... word)  right dependents...)
// Multiword tokens (1-2) and empty nodes (1.1) are no part of the basic tree, and are passed by.

#include <array>
#include <string>

#include "trees/forest/forest.hpp"

namespace pysom {

struct Sentences {
  Forest forest;
  std::vector<Index> lines;                      // where each starts
  std::vector<std::vector<std::string>> values;  // in each, of the comments that were asked for
  std::vector<std::pair<Index, std::string>> errors;  // line and cause, of sentences left out
};

class ConlluParser {
 public:
  ConlluParser(bool reads_text, bool reads_features, std::vector<std::string> comments)
      : reads_text_(reads_text),
        reads_features_(reads_features),
        comments_(std::move(comments)),
        sentence_values_(comments_.size()),
        document_values_(comments_.size()) {}

  // Whole lines of UTF-8.
  void feed(std::string_view text);
  void end_sentence();
  // The sentences ended since the last call.
  Sentences release();

 private:
  struct Word {
    std::string form, tag, features, relation;
    Index head, line;
  };

  void read_comment(std::string_view comment);
  void read_columns(std::string_view names);
  void read_token(std::string_view line);
  void build_tree();
  void add_own_node(const Word& word);
  void fail(Index line, std::string cause);

  bool reads_text_, reads_features_;
  std::vector<std::string> comments_;
  // Where the columns that are used stand among all, which a CoNLL-U Plus file declares.
  std::array<Index, 8> positions_{0, 1, 2, 3, 4, 5, 6, 7};
  Index n_columns_ = 10, fewest_columns_ = 8;  // CoNLL-X may lack the last two

  Index line_ = 0, first_line_ = 0, last_filled_line_ = 0;
  bool is_single_spaced_ = false;
  std::vector<Word> words_;
  std::vector<std::string_view> cells_;  // of the last line
  bool has_tokens_ = false, has_failed_ = false;
  bool is_in_document_head_ = false;  // after "# newdoc", and before its first sentence's comments
  std::vector<std::string> sentence_values_, document_values_;
  ForestBuilder builder_;
  Sentences done_;
};

}  // namespace pysom
