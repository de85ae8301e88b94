#pragma once
// The tags and text of plain XML, with no tree built: building one takes longer than igraph's whole
// reader. Entities of the document's own, and whatever is not well-formed, are left to libxml2.

#include <optional>

#include "graphs/readers/fields.hpp"

namespace pysom {

class XmlTokens {
 public:
  enum class Kind { start, end, text, finish };

  // `text` is UTF-8 whose lines end in \n.
  explicit XmlTokens(std::string_view text) : text_(text) {}

  // An empty element gives a start and an end. Throws GraphSyntaxError.
  Kind next();

  // Of the last token. A view is valid until the next call of any of these.
  std::string_view name() const;  // without its prefix
  std::optional<std::string_view> attribute(std::string_view name);
  std::string_view text();
  Index line();
  Index depth() const { return std::ssize(open_); }

 private:
  struct Attribute {
    std::string_view name, value;
  };

  [[noreturn]] void fail(const char* cause);
  bool skip(std::string_view expected);
  void skip_spaces();
  std::string_view read_until(std::string_view end);
  std::string_view read_name();
  void read_start_tag();
  std::string_view unescape(std::string_view raw, bool is_attribute);

  std::string_view text_, name_, content_;
  std::size_t at_ = 0, token_start_ = 0, counted_to_ = 0;
  Index line_ = 1;
  bool is_empty_ = false, is_cdata_ = false, has_root_ = false;
  std::vector<std::string_view> open_;
  std::vector<Attribute> attributes_;
  std::string unescaped_;
};

}  // namespace pysom
