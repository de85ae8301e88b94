#include "trees/readers/html.hpp"

#include <set>
#include <utility>

#include "trees/forest/brackets.hpp"

namespace pysom {
namespace {

constexpr std::size_t kMaxDepth = 2048, kMaxAttributes = 10'000, npos = std::string_view::npos;

constexpr std::string_view kVoid[] = {"area",  "base",  "basefont", "bgsound", "br",    "col",
                                      "embed", "frame", "hr",       "img",     "input", "keygen",
                                      "link",  "meta",  "param",    "source",  "track", "wbr"};
constexpr std::string_view kRawText[] = {"script",  "style",    "iframe",   "xmp",
                                         "noembed", "noframes", "plaintext"};
// Each of these ends an open one of its name, unless a list or table lies between them.
constexpr std::string_view kEndedByNext[] = {"a",      "body",     "dd", "dt", "form", "head",
                                             "html",   "li",       "p",  "td", "th",   "tr",
                                             "option", "optgroup", "rp", "rt", "tbody"};
constexpr std::string_view kLists[] = {"dl", "ol", "table", "ul"}, kForeign[] = {"math", "svg"};

bool is_among(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

constexpr bool ends_name(char c) { return is_space(c) || c == '/' || c == '>'; }
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c; }

struct Tags {
  std::string_view page;
  std::size_t at = 0;
  // Of the last tag. A comment has no name.
  std::string name{};
  bool is_end = false;
  std::string_view text_before{}, raw_text{};
  std::vector<std::pair<std::string_view, std::string_view>> attributes{};

  template <class Test>
  std::string_view take_until(Test stops) {
    const std::size_t start = at;
    while (at < page.size() && !stops(page[at])) ++at;
    return page.substr(start, at - start);
  }

  std::string_view take_before(std::string_view mark) {
    const std::size_t start = at, end = std::min(page.find(mark, at), page.size());
    at = std::min(end + mark.size(), page.size());
    return page.substr(start, end - start);
  }

  bool skip(char c) { return at < page.size() && page[at] == c && ++at; }

  bool next() {
    name.clear();
    attributes.clear();
    text_before = take_before("<");
    if (at == page.size()) return false;
    is_end = skip('/');
    if (at == page.size() || lower(page[at]) < 'a' || lower(page[at]) > 'z') {
      if (skip('!') || skip('?')) take_before(page.substr(at, 2) == "--" ? "-->" : ">");
      return true;
    }
    for (char c : take_until(ends_name)) name += lower(c);
    while (take_until([](char c) { return !is_space(c) && c != '/'; }), at < page.size()) {
      if (skip('>')) break;
      const std::size_t start = at++;
      take_until([](char c) { return ends_name(c) || c == '='; });
      auto& value = attributes.emplace_back(page.substr(start, at - start), "").second;
      if (skip('='))
        value = skip('"')    ? take_before("\"")
                : skip('\'') ? take_before("'")
                             : take_until([](char c) { return is_space(c) || c == '>'; });
    }
    raw_text = is_end || !is_among(name, kRawText) ? "" : take_raw_text();
    return true;
  }

  bool has_own_name_at(std::size_t start) const {
    const std::size_t end = start + name.size();
    return end < page.size() && ends_name(page[end]) &&
           std::ranges::equal(page.substr(start, name.size()), name, {}, lower);
  }

  // After "<!--", a script may hold another one, whose end tag is not its own.
  std::string_view take_raw_text() {
    const std::size_t start = at;
    bool is_in_comment = false, is_in_other = false;
    for (; take_until([](char c) { return c == '<' || c == '>'; }), at < page.size(); ++at) {
      if (page.substr(at - 2, 3) == "-->") is_in_comment = is_in_other = false;
      if (page.substr(at, 4) == "<!--") is_in_comment = name == "script";
      if (page[at] == '<' && has_own_name_at(at + 1)) is_in_other = is_in_comment;
      if (page.substr(at, 2) == "</" && has_own_name_at(at + 2) &&
          !std::exchange(is_in_other, false))
        break;
    }
    return page.substr(start, at - start);
  }
};

void append_unescaped(std::string& out, std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
      {"&amp;", "&"},   {"&lt;", "<"},          {"&gt;", ">"},
      {"&quot;", "\""}, {"&nbsp;", "\xC2\xA0"}, {"&", "&"}};
  for (std::size_t at; (at = text.find('&')) != npos;) {
    const auto starts_here = [&](const auto& pair) {
      return text.substr(at).starts_with(pair.first);
    };
    const auto& [escape, meaning] = *std::ranges::find_if(kEscapes, starts_here);
    out.append(text.substr(0, at)).append(meaning);
    text.remove_prefix(at + escape.size());
  }
  out += text;
}

}  // namespace

std::pair<Index, std::string> check_html_limits(std::string_view page) {
  std::vector<std::string> open;
  std::set<std::string_view> merged;  // each further body or html adds its attributes to the first
  for (Tags tags{page}; tags.next();) {
    if (tags.name.empty()) continue;
    if (tags.name == "body" || tags.name == "html")
      for (const auto& attribute : tags.attributes) merged.insert(attribute.first);
    const bool has_too_many = std::max(tags.attributes.size(), merged.size()) > kMaxAttributes;
    if (has_too_many || open.size() > kMaxDepth)
      return {1 + std::count(page.begin(), page.begin() + tags.at, '\n'),
              has_too_many ? "this tag is past the limit of 10,000 attributes"
                           : "its elements are nested past the limit of 2048 levels"};
    if (tags.is_end || is_among(tags.name, kEndedByNext)) {
      const auto last = std::find_if(open.rbegin(), open.rend(), [&](const std::string& name) {
        return name == tags.name || (!tags.is_end && is_among(name, kLists));
      });
      if (last != open.rend() && *last == tags.name) open.erase(std::prev(last.base()), open.end());
    }
    const auto is_foreign = [](const std::string& name) { return is_among(name, kForeign); };
    const bool ends_itself = page[tags.at - 2] == '/' &&
                             (is_foreign(tags.name) || std::ranges::any_of(open, is_foreign));
    if (!tags.is_end && !ends_itself && !is_among(tags.name, kVoid)) open.push_back(tags.name);
  }
  return {};
}

void add_html(ForestBuilder& builder, std::string_view element, bool reads_text,
              bool reads_attributes) {
  std::vector<std::string> open;
  std::string text, label;
  for (Tags tags{element}; tags.next();) {
    if (reads_text) append_unescaped(text, tags.text_before);
    if (tags.name.empty()) continue;  // a comment may stand inside a word
    builder.words(text);
    text.clear();
    if (!tags.is_end) {
      builder.open(open.emplace_back(tags.name));
      std::ranges::sort(tags.attributes);  // their order has no meaning
      for (auto [name, value] :
           std::span(tags.attributes).first(reads_attributes ? tags.attributes.size() : 0)) {
        label = "@";
        for (char c : name) label += lower(c);
        append_unescaped(text, value);
        builder.attribute(label, text);
        text.clear();
      }
      if (reads_text && tags.name != "script" && tags.name != "style") builder.words(tags.raw_text);
    }
    // The outermost element ends last, whatever raw text may hold.
    if (open.size() > 1 && (tags.is_end ? open.back() == tags.name : is_among(tags.name, kVoid))) {
      open.pop_back();
      builder.close();
    }
  }
  require(!open.empty(), "expected an element");
  for (; !open.empty(); open.pop_back()) builder.close();
  builder.end_item();
}

}  // namespace pysom
