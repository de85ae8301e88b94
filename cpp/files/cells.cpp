#include "files/cells.hpp"

#include <algorithm>

namespace pysom {

// "#x" may be a name or a colour. Below the first row, "% of all,5" may be a row too.
bool CellSplitter::is_comment(std::string_view line) const {
  if (line.size() > 1 && line[1] != ' ' && line[1] != '\t' && line[1] != line[0]) return false;
  return !has_rows_ || separator_ == ' ' || line.find(separator_) == line.npos ||
         std::ranges::count(line, '"') % 2;
}

inline void CellSplitter::add_cell(std::string_view cell) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\n'; };
  while (!cell.empty() && (is_space(cell.back()) || cell.ends_with("\xc2\xa0")))
    cell.remove_suffix(is_space(cell.back()) ? 1 : 2);
  while (!cell.empty() && (is_space(cell[0]) || cell.starts_with("\xc2\xa0")))
    cell.remove_prefix(is_space(cell[0]) ? 1 : 2);
  ends.push_back(std::ranges::copy(cell, bytes.data() + ends.back()).out - bytes.data());
  ++width_;
  if (!cell.empty()) filled_ = width_;
}

inline void CellSplitter::end_row(bool is_comment) {
  if (filled_)
    for (const int part : {row_line, is_comment ? 0 : width_, filled_, +is_marked_})
      rows.push_back(part);
  if (!filled_) ends.resize(ends.size() - width_);
  has_rows_ |= filled_ && !is_marked_;
  width_ = filled_ = 0;
  row_line = ++line_;
}

bool CellSplitter::feed(std::string_view text, std::size_t most_rows) {
  // Room that is never touched costs nothing, but moving to more room does.
  const std::size_t room = 8 * std::min<std::size_t>(text.size(), 1 << 20);
  bytes.reserve(4 * room), ends.reserve(room), rows.reserve(room);
  bytes.resize(ends.back() + quoted_.size() + text.size());
  for (const char *at = text.data(), *end = at + text.size();
       at < end && rows.size() / 4 < most_rows;) {
    while (!is_in_quotes && is_blank(*at)) ++at;
    const char* start = at;
    bool is_note = false;
    if (!is_in_quotes && !width_) {
      is_marked_ = *at == '#' || *at == '%';
      is_note = is_marked_ && is_comment({at, std::find(at, end, '\n')});
    }
    if (is_in_quotes || *at == '"') {
      for (at += !is_in_quotes; at < end && !(*at == '"' && *++at != '"'); ++at) {
        quoted_.push_back(*at);
        line_ += *at == '\n';
      }
      if ((is_in_quotes = at == end)) break;
      const bool is_split = std::any_of(start, at, [&](char c) { return ends_cell(c); });
      while (is_blank(*at) && !ends_cell(*at)) ++at;
      if (!ends_cell(*at) && (is_split || line_ != row_line)) return false;
      if (ends_cell(*at)) add_cell(quoted_);
      start = ends_cell(*at) ? nullptr : start;  // in: "Hello" she said, the quotes are text
      quoted_.clear();
    }
    if (start) {
      if (is_note || width_ + 1 == most_cells_) at = std::find(at, end, '\n');
      while (!ends_cell(*at)) ++at;
      add_cell({start, at});
    }
    while (separator_ == ' ' && is_blank(*at) && (is_blank(at[1]) || at[1] == '\n')) ++at;
    if (*at++ == '\n') end_row(is_note);
  }
  return true;
}

}  // namespace pysom
