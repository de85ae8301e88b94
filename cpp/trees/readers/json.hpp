#pragma once
// JSON as trees, in two steps. The parser goes through a file in order and finds its records, and
// any thread can then make trees of them.
//
// The values of a record are listed in document order, each before those that it holds.

#include <string>

#include "trees/forest/forest.hpp"

namespace pysom {

struct JsonRecords {
  struct Value {
    char kind;  // '{', '[', '"' for a string, 'n' for null or NaN, and ' ' for another scalar
    bool is_left_out;
    std::size_t key, text, text_end;  // in `bytes`; the key ends where the text starts
    std::size_t end;                  // the next value that it does not hold
  };
  std::string bytes;
  std::vector<Value> values;
  std::vector<std::size_t> roots;
  std::vector<Index> places;  // of each: its line, or minus its number, or 0 for a whole file
  std::vector<std::vector<std::string>> fields;       // each one's text in each record
  std::vector<std::pair<Index, std::string>> errors;  // line and cause, of records left out
  bool is_stopped = false;                            // by the last of the errors

  // Once the trees are made, so that the next small file reuses memory that is in the cache.
  void drop_values() {
    std::string().swap(bytes);
    values = std::vector<Value>();
    roots.clear();
  }
  std::string_view key(std::size_t at) const {
    return std::string_view(bytes).substr(values[at].key, values[at].text - values[at].key);
  }
  std::string_view text(std::size_t at) const {
    return std::string_view(bytes).substr(values[at].text, values[at].text_end - values[at].text);
  }
};

// A key labels its value's node, and ends in [] if that is an array. Keys are sorted.
// Returns each record's types: a letter for each node in the tree's order, which is o(bject),
// a(rray), s(tring), n(umber), b(oolean) or z for null. The scalars in an array have no node, and
// follow the array's letter in upper case.
std::vector<std::string> add_json(ForestBuilder& builder, const JsonRecords& records,
                                  bool reads_text);

struct JsonOptions {
  // Records are the outermost values under these keys or, of an array, its elements. Without keys
  // they are the values at the top. Here and in `fields`, a dot leads into an inner object.
  std::vector<std::string> keys;
  std::vector<std::string> fields;  // to take out of each record
  bool first_field_is_class = false;
  bool splits_objects = false, splits_any = false;  // which arrays at the top hold records
  bool has_lines = false;                           // whether that is known from the start
};

class JsonParser {
 public:
  explicit JsonParser(JsonOptions options) : options_(std::move(options)) {}
  // Takes UTF-8 without NUL and with '\n' between lines, and returns the records that have ended in
  // it.
  JsonRecords feed(std::string_view more, bool is_last);

 private:
  // An object or array that lies around the records.
  struct Frame {
    char closer;
    bool holds_records, is_empty;
    std::string path;  // its keys, each after a dot
  };

  bool step();
  void read_record(bool is_at_top);
  bool take_fields(std::size_t root, Index line);
  void read_value(std::size_t key, std::size_t depth);
  void read_key();
  void read_string();
  char32_t read_code();
  char read_scalar();
  bool has(std::size_t count);
  char next_mark();
  void expect_comma(char closer);
  [[noreturn]] void fail(const std::string& cause) const;
  Index line_of(std::size_t position);

  JsonOptions options_;
  std::string buffer_;
  std::string_view text_;  // as much of the buffer as a value may reach
  std::size_t at_ = 0, retry_size_ = 0, counted_ = 0;
  Index line_ = 1, n_records_ = 0;  // the line is that of `counted_`
  bool is_whole_ = false;           // whether nothing will be added to `text_`
  bool is_by_line_ = false;         // after a bad line, so that a fault costs no more than its own
  bool is_in_bad_line_ = false;     // whose rest is to be passed
  bool has_many_values_ = false;    // the record that was cut short
  std::vector<Frame> frames_;
  JsonRecords found_;
};

}  // namespace pysom
