#pragma once
// Splits delimited text into trimmed cells. Arrow's reader cannot number lines, and needs rows of
// one width.
//
// Cell i is bytes[ends[i], ends[i + 1]), as in an Arrow array; cell 0 is empty. Each row adds four
// numbers to `rows`: its line, its cells, those up to the last that is not empty, and whether it
// starts with # or %. A comment counts no cells, but has one that holds all of it.

#include <cstdint>
#include <string>
#include <vector>

namespace pysom {

class CellSplitter {
 public:
  // A space stands for any run of spaces and tabs. Cell `most_cells` takes the rest of its line.
  CellSplitter(char separator, int most_cells) : separator_(separator), most_cells_(most_cells) {
    ends_cell_['\t'] = separator == ' ';
    ends_cell_['\n'] = ends_cell_[std::uint8_t(separator)] = true;
  }

  // `text` ends with a line. Returns false at text that follows a closing quote.
  bool feed(std::string_view text, std::size_t most_rows);

  std::vector<std::uint8_t> bytes;
  std::vector<std::int64_t> ends{0, 0};
  std::vector<std::int32_t> rows;
  std::int32_t row_line = 1;
  bool is_in_quotes = false;

 private:
  bool is_blank(char c) const { return c == ' ' || (c == '\t' && separator_ != '\t'); }
  bool ends_cell(char c) const { return ends_cell_[std::uint8_t(c)]; }
  bool is_comment(std::string_view line) const;
  void add_cell(std::string_view cell);
  void end_row(bool is_comment);

  std::string quoted_;
  char separator_;
  std::int32_t most_cells_, line_ = 1, width_ = 0, filled_ = 0;
  bool is_marked_ = false, has_rows_ = false, ends_cell_[256] = {};
};

}  // namespace pysom
