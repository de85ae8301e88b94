#include "graphs/readers/edge_list.hpp"

#include <cmath>

namespace pysom {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

// The weight in a dictionary such as {'weight': 3}, which networkx writes after each edge.
std::string_view weight_in_dictionary(std::string_view text) {
  const std::size_t key = text.find("'weight': ");
  if (key == npos) return {};
  text.remove_prefix(key + 10);
  if (text.starts_with("np.")) text.remove_prefix(text.find('(') + 1);
  return text.substr(0, text.find_first_of(",})"));
}

}  // namespace

void EdgeListParser::split(std::string_view line, Index number) {
  const char separator = layout_.separator;
  const bool is_spaced = separator == ' ';
  const auto separates = [&](char c) { return c == separator || (is_spaced && c == '\t'); };
  const auto is_padding = [&](char c) { return is_blank(c) && (is_spaced || c != separator); };
  fields_.clear(), unquoted_.clear();
  for (std::size_t at = 0; at < line.size(); ++at) {
    while (at < line.size() && is_padding(line[at])) ++at;
    if (at == line.size()) break;
    if (is_spaced && fields_.size() >= 2) {
      if (line[at] == '#') break;
      if (line[at] == '{') return fields_.push_back(weight_in_dictionary(line.substr(at)));
    }
    if (line[at] == '"') {
      unquoted_.reserve(line.size());  // so that the views into it stay valid
      const std::size_t start = unquoted_.size();
      for (++at;; ++at) {
        if (at == line.size()) throw GraphSyntaxError{number, "a quote is left open"};
        if (line[at] == '"' && (++at == line.size() || line[at] != '"')) break;
        unquoted_ += line[at];
      }
      fields_.push_back(std::string_view(unquoted_).substr(start));
      while (at < line.size() && !separates(line[at]))
        if (!is_padding(line[at++])) throw GraphSyntaxError{number, "text follows a closing quote"};
    } else {
      const std::size_t start = at;
      while (at < line.size() && !separates(line[at])) ++at;
      std::size_t end = at;
      while (end > start && is_blank(line[end - 1])) --end;
      fields_.push_back(line.substr(start, end - start));
    }
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
}

double EdgeListParser::read_weight(std::string_view text, Index line) {
  auto weight = parse_number(text);
  if (weight && !styles.point && text.find('.') != npos) styles.point = line;
  if (const std::size_t comma = weight ? npos : text.find(','); comma != npos) {
    std::string pointed(text);
    pointed[comma] = '.';
    weight = parse_number(pointed);
    const bool groups = comma >= 1 && comma <= 3 && text.size() == comma + 4 && text[0] != '0';
    if (Index& first = groups ? styles.comma_or_thousands : styles.comma; !first) first = line;
  }
  if (weight && *weight >= 0 && *weight <= 1e100) return *weight;
  const char* fault = !weight || std::isnan(*weight) ? "not a number"
                      : *weight < 0                  ? "negative"
                                                     : "beyond 1e100";
  throw GraphSyntaxError{line, "the weight \"" + std::string(text) + "\" is " + fault +
                                   "; correct it, or choose another weight or none"};
}

void EdgeListParser::add_edge(Index line) {
  const Index count = std::ssize(fields_);
  if (count <= std::max(layout_.source, layout_.target) || fields_[layout_.source].empty() ||
      fields_[layout_.target].empty())
    throw GraphSyntaxError{line, "an edge needs two vertices, separated as on the other lines"};
  if (count < layout_.least_fields || count > layout_.most_fields)
    throw GraphSyntaxError{line, "this line has " + std::to_string(count) +
                                     " fields, unlike the others; "
                                     "put quotes around a name or number that holds the separator"};
  if (layout_.weight >= 0 && layout_.weight < count && !fields_[layout_.weight].empty()) {
    const double weight = read_weight(fields_[layout_.weight], line);
    weights.resize(sources.size(), NAN);
    weights.push_back(weight);
  }
  sources.push_back(names.intern(fields_[layout_.source]));
  targets.push_back(names.intern(fields_[layout_.target]));
  first_lines.resize(names.strings().size(), line);
}

void EdgeListParser::feed(std::string_view text, Index first_line) {
  for (Index number = first_line; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    const std::size_t start = line.find_first_not_of(" \t");
    if (start == npos) continue;
    if (const char mark = line[start]; mark == '#' || mark == '%') {
      const bool is_plain =
          start + 1 == line.size() || is_blank(line[start + 1]) || line[start + 1] == mark;
      if (is_plain || !layout_.hash_starts_names) {
        if (!is_plain && !doubtful_comment && line.find('"') == npos) {
          split(line, number);
          if (std::ssize(fields_) >= 2 && std::ssize(fields_) <= layout_.most_fields)
            doubtful_comment = number;
        }
        continue;
      }
    }
    split(line, number);
    if (!fields_.empty()) add_edge(number);
  }
  if (!weights.empty()) weights.resize(sources.size(), NAN);
}

}  // namespace pysom
