#include "graphs/readers/xml_tokens.hpp"

#include <charconv>
#include <utility>

#include "common/utf8.hpp"

namespace pysom {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t kMaxAttributes = 256;  // each is compared with those before it

constexpr bool is_space(char c) { return c == ' ' || c == '\n' || c == '\t'; }

constexpr bool is_in_name(char c) {
  const char letter = c | 0x20;
  return (letter >= 'a' && letter <= 'z') || (c >= '0' && c <= ':') || c == '-' || c == '.' ||
         c == '_' || (c & 0x80);
}

// The character that an entity such as "amp" or "#233" stands for, or 0.
std::uint32_t character_of(std::string_view entity) {
  constexpr std::pair<std::string_view, char> kNamed[] = {
      {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};
  for (const auto& [name, character] : kNamed)
    if (entity == name) return character;
  if (!entity.starts_with('#')) return 0;
  const bool is_hex = entity.starts_with("#x");
  const char* last = entity.data() + entity.size();
  std::uint32_t code = 0;
  const auto [end, error] =
      std::from_chars(entity.data() + 1 + is_hex, last, code, is_hex ? 16 : 10);
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return error == std::errc() && end == last && code <= 0x10ffff && !is_surrogate ? code : 0;
}

}  // namespace

XmlTokens::Kind XmlTokens::next() {
  if (std::exchange(is_empty_, false)) {
    open_.pop_back();
    return Kind::end;
  }
  while ((token_start_ = at_) < text_.size()) {
    if (!skip("<")) {
      while (at_ < text_.size() && text_[at_] != '<') ++at_;
      content_ = text_.substr(token_start_, at_ - token_start_);
      is_cdata_ = false;
      if (!open_.empty()) return Kind::text;
      if (!std::ranges::all_of(content_, is_space)) fail("there is text outside the root");
    } else if (at_ < text_.size() && is_in_name(text_[at_])) {
      read_start_tag();
      return Kind::start;
    } else if (skip("/")) {
      name_ = read_name();
      skip_spaces();
      if (open_.empty() || open_.back() != name_ || !skip(">")) fail("this tag closes nothing");
      open_.pop_back();
      return Kind::end;
    } else if (skip("!--")) {
      read_until("-->");
    } else if (skip("?")) {
      read_until("?>");
    } else if (!open_.empty() && skip("![CDATA[")) {
      content_ = read_until("]]>");
      is_cdata_ = true;
      return Kind::text;
    } else if (has_root_ || !skip("!DOCTYPE") || read_until(">").find('[') != npos) {
      fail("this is not plain XML");
    }
  }
  if (!open_.empty() || !has_root_) fail("it is cut short");
  return Kind::finish;
}

void XmlTokens::read_start_tag() {
  if (std::exchange(has_root_, true) && open_.empty()) fail("a second root starts here");
  name_ = read_name();
  open_.push_back(name_);
  attributes_.clear();
  while (true) {
    skip_spaces();
    is_empty_ = skip("/>");
    if (is_empty_ || skip(">")) return;
    const std::string_view name = read_name();
    skip_spaces();
    if (!skip("=")) fail("an attribute has no value");
    skip_spaces();
    if (!skip("\"") && !skip("'")) fail("a value lacks its quotes");
    const std::size_t start = at_;
    const char quote = text_[start - 1];
    while (at_ < text_.size() && text_[at_] != quote && text_[at_] != '<') ++at_;
    if (at_ == text_.size() || text_[at_] != quote) fail("a quote is left open");
    if (attributes_.size() == kMaxAttributes) fail("this tag is past the limit of 256 attributes");
    for (const Attribute& earlier : attributes_)
      if (earlier.name == name) fail("an attribute is given twice");
    attributes_.push_back({name, text_.substr(start, at_++ - start)});
  }
}

std::string_view XmlTokens::name() const { return name_.substr(name_.rfind(':') + 1); }

std::optional<std::string_view> XmlTokens::attribute(std::string_view name) {
  for (const Attribute& attribute : attributes_)
    if (attribute.name == name) return unescape(attribute.value, true);
  return {};
}

std::string_view XmlTokens::text() { return is_cdata_ ? content_ : unescape(content_, false); }

Index XmlTokens::line() {
  line_ += std::count(text_.begin() + counted_to_, text_.begin() + token_start_, '\n');
  counted_to_ = token_start_;
  return line_;
}

std::string_view XmlTokens::unescape(std::string_view raw, bool is_attribute) {
  const auto changes = [&](char c) {
    return c == '&' || (is_attribute && c != ' ' && is_space(c));
  };
  if (std::ranges::none_of(raw, changes)) return raw;
  unescaped_.clear();
  for (std::size_t at = 0; at < raw.size(); ++at) {
    if (raw[at] != '&') {
      unescaped_ += changes(raw[at]) ? ' ' : raw[at];
      continue;
    }
    const std::size_t end = raw.find(';', at);
    const std::uint32_t code = end == npos ? 0 : character_of(raw.substr(at + 1, end - at - 1));
    if (!code) fail("this entity is unknown");
    append_utf8(code, unescaped_);
    at = end;
  }
  return unescaped_;
}

void XmlTokens::fail(const char* cause) { throw GraphSyntaxError{line(), cause}; }

bool XmlTokens::skip(std::string_view expected) {
  const bool is_next = text_.substr(at_).starts_with(expected);
  if (is_next) at_ += expected.size();
  return is_next;
}

void XmlTokens::skip_spaces() {
  while (at_ < text_.size() && is_space(text_[at_])) ++at_;
}

std::string_view XmlTokens::read_until(std::string_view end) {
  const std::size_t start = at_, found = text_.find(end, at_);
  if (found == npos) fail("it is cut short");
  at_ = found + end.size();
  return text_.substr(start, found - start);
}

std::string_view XmlTokens::read_name() {
  const std::size_t start = at_;
  while (at_ < text_.size() && is_in_name(text_[at_])) ++at_;
  if (at_ == start) fail("expected a name");
  return text_.substr(start, at_ - start);
}

}  // namespace pysom
