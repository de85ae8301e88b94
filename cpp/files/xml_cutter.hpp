#pragma once
// Cuts a stream of XML into small documents that can be parsed apart, on any thread.
//
// A cut falls after a tag that lies in no record. The piece before it gets end tags for the
// elements that are open; the piece after it starts with the prolog and their start tags again.
// Only tags are followed here. Malformed text goes into a piece as it is, for the parser to refuse.

#include <string>
#include <string_view>
#include <vector>

#include "common/views.hpp"

namespace pysom {

struct XmlPiece {
  std::string text;
  Index repeated_lines;  // the line ends in what it repeats from earlier pieces
  Index first_line;      // in the stream, of what is its own
};

class XmlCutter {
 public:
  // Records are given by their names without a prefix.
  XmlCutter(std::vector<std::string> records, std::size_t piece_bytes)
      : records_(std::move(records)), piece_bytes_(piece_bytes) {}

  // The stream is in an encoding that contains ASCII. An empty block ends it.
  std::vector<XmlPiece> feed(std::string_view block);
  std::size_t held_bytes() const { return buffer_.size() - start_; }
  Index line() const { return line_; }

 private:
  struct OpenElement {
    std::size_t tag_start;  // in `open_tags_`
    std::size_t name_size;
    bool is_record;
  };

  bool scan_markup(std::size_t at);
  void open_element(std::size_t at, std::size_t end);
  void close_element(std::string_view name);
  std::string_view name_of(const OpenElement& element) const;
  void cut(bool closes_elements);
  void drop_until(std::size_t end);

  std::vector<std::string> records_;
  std::size_t piece_bytes_;

  std::string buffer_;
  std::size_t start_ = 0, scanned_ = 0;  // of the piece under way, in `buffer_`
  std::size_t retry_size_ = 0;           // unfinished markup is scanned again once it has doubled
  Index line_ = 1;
  std::string prolog_, open_tags_, repeated_;
  std::vector<OpenElement> open_;
  Index open_records_ = 0;
  bool is_after_document_ = false;  // and nothing but space and comments has followed
  std::vector<XmlPiece> done_;
};

}  // namespace pysom
