#include "trees/readers/json.hpp"

#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "common/utf8.hpp"

namespace pysom {
namespace {

constexpr std::size_t kMaxDepth = 2048, kMaxValue = 256 << 20, npos = std::string_view::npos;

constexpr std::size_t kManyValues = 1 << 20;

struct CutShort {};  // more text is needed
struct Malformed {
  std::string cause;
};

// One writer's 2.0 is another's 2, so a fraction is spelled anew, as Python spells it.
void append_number(std::string& out, std::string_view typed, double value) {
  if (typed.find_first_of(".eE") == npos) return void(out += typed == "-0" ? "0" : typed);
  const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  char digits[48];
  out.append(digits, std::to_chars(digits, std::end(digits), value, format).ptr);
}

// Whether the first bracket outside strings is closed within the text.
bool has_closer(std::string_view text) {
  std::size_t depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char mark = text[at];
    if (mark == '"') is_in_string = !is_in_string;
    if (is_in_string)
      at += mark == '\\';
    else if (mark == '[' || mark == '{')
      ++depth;
    else if ((mark == ']' || mark == '}') && depth-- <= 1)
      return true;
  }
  return false;
}

// Marks the values at this path as left out. Returns the last, or 0 if there is none.
std::size_t take_out(JsonRecords& records, std::size_t object, std::string_view path) {
  auto& values = records.values;
  if (values[object].kind != '{') return 0;
  const std::size_t dot = path.find('.');
  std::size_t found = 0, outer = 0;
  for (std::size_t at = object + 1; at < values[object].end; at = values[at].end) {
    if (records.key(at) == path) values[found = at].is_left_out = true;
    if (dot != npos && records.key(at) == path.substr(0, dot)) outer = at;
  }
  return found || !outer ? found : take_out(records, outer, path.substr(dot + 1));
}

char type_letter(const JsonRecords& records, std::size_t at) {
  const char kind = records.values[at].kind;
  if (kind != ' ') return kind == '{' ? 'o' : kind == '[' ? 'a' : kind == '"' ? 's' : 'z';
  return records.text(at)[0] == 't' || records.text(at)[0] == 'f' ? 'b' : 'n';
}

struct TreeWriter {
  ForestBuilder& builder;
  const JsonRecords& records;
  bool reads_text;
  std::vector<std::size_t> pending{};  // the children of the open values
  std::string types{};                 // of the record so far

  void add(std::size_t at, bool has_key, bool is_root) {
    const char kind = records.values[at].kind;
    const bool has_node = has_key || is_root || kind == '{' || kind == '[';
    if (has_key && kind == '[')
      builder.open(std::string(records.key(at)) + "[]");
    else if (has_key)
      builder.open(records.key(at));
    else if (has_node)
      builder.open(kind == '{' ? "#object" : kind == '[' ? "#array" : "#value");
    if (reads_text) builder.words(records.text(at));
    const std::size_t first = pending.size();
    for (std::size_t part = at + 1; part < records.values[at].end; part = records.values[part].end)
      if (!records.values[part].is_left_out) pending.push_back(part);
    if (has_node) types += type_letter(records, at);
    for (std::size_t next = first; kind == '[' && next < pending.size(); ++next)
      if (const char type = type_letter(records, pending[next]); type != 'o' && type != 'a')
        types += char(type - 'a' + 'A');
    const auto by_key = [&](std::size_t part) { return std::pair(records.key(part), part); };
    if (kind == '{') std::ranges::sort(std::span(pending).subspan(first), {}, by_key);
    for (std::size_t next = first; next < pending.size(); ++next)
      add(pending[next], kind == '{', false);
    pending.resize(first);
    if (has_node) builder.close();
  }
};

}  // namespace

std::vector<std::string> add_json(ForestBuilder& builder, const JsonRecords& records,
                                  bool reads_text) {
  TreeWriter writer{builder, records, reads_text};
  std::vector<std::string> types;
  for (std::size_t root : records.roots) {
    writer.add(root, false, true);
    builder.end_item();
    types.push_back(writer.types);
    writer.types.clear();
  }
  return types;
}

JsonRecords JsonParser::feed(std::string_view more, bool is_last) {
  buffer_ += more;
  found_.fields.resize(options_.fields.size());
  // A value that was cut short is parsed again only when its text has doubled.
  for (bool goes_on = is_last || buffer_.size() >= retry_size_; goes_on;) {
    if (!is_by_line_ || frames_.empty()) text_ = buffer_, is_whole_ = is_last;
    const std::size_t start = at_, n_bytes = found_.bytes.size(), n_values = found_.values.size();
    try {
      // Listed values can take ten times the memory of their text, so many wait for its end.
      if (has_many_values_ && !is_last && !has_closer(text_.substr(at_))) throw CutShort();
      has_many_values_ = false;
      goes_on = step();
      continue;
    } catch (const CutShort&) {
      goes_on = false;
      at_ = start;
      has_many_values_ |= found_.values.size() - n_values > kManyValues;
      found_.is_stopped = buffer_.size() - start > kMaxValue;
      const auto cause = "this value is past the limit of 256 MiB; use record to stream it";
      if (found_.is_stopped) found_.errors.emplace_back(line_of(start), cause);
      retry_size_ = std::min(2 * (buffer_.size() - start), kMaxValue + 1);
    } catch (const Malformed& error) {
      // A line that is cut short is found wanting only on the next one.
      if (options_.has_lines) at_ = std::min(buffer_.find_first_not_of(" \t\n", start), at_);
      found_.errors.emplace_back(line_of(at_), error.cause);
      goes_on = is_by_line_ = options_.has_lines;
      found_.is_stopped = !goes_on;
      is_in_bad_line_ = true;
      frames_.clear();
    }
    found_.bytes.resize(n_bytes);
    found_.values.resize(n_values);
  }
  line_of(at_);
  buffer_.erase(0, at_);
  at_ = counted_ = 0;
  return std::exchange(found_, {});
}

// Passes a record, or one part of what lies around them. Only a whole step changes the frames.
bool JsonParser::step() {
  if (is_in_bad_line_) {
    at_ = std::min(text_.find('\n', at_), text_.size());
    is_in_bad_line_ = at_ == text_.size();
    return !is_in_bad_line_;
  }
  if (frames_.empty()) {
    if (!next_mark()) return false;
    if (is_by_line_) {
      const std::size_t line_end = text_.find('\n', at_);
      if (line_end == npos && !is_whole_) throw CutShort();
      text_ = text_.substr(0, line_end), is_whole_ = true;
    }
  } else if (next_mark() == frames_.back().closer) {
    ++at_;
    frames_.pop_back();
    return true;
  }
  const bool is_at_top = frames_.empty();
  std::string path = is_at_top ? "" : frames_.back().path;
  bool is_wanted = false;
  const std::size_t n_bytes = found_.bytes.size(), n_values = found_.values.size();
  if (!is_at_top && !frames_.back().is_empty) expect_comma(frames_.back().closer);
  if (!is_at_top && frames_.back().closer == '}') {
    read_key();
    path.append(".").append(found_.bytes, n_bytes);
    found_.bytes.resize(n_bytes);
    for (const auto& key : options_.keys) is_wanted = is_wanted || path.ends_with("." + key);
  }
  const char mark = next_mark();
  bool holds_records = is_wanted && mark == '[';
  if (is_at_top && options_.keys.empty()) {
    is_wanted = true;
    if (const std::size_t start = at_; mark == '[') {
      ++at_;
      holds_records = options_.splits_any || (options_.splits_objects && next_mark() == '{');
      at_ = start;
    }
  }
  const std::size_t depth = frames_.size();
  if (!holds_records && (is_wanted || (!is_at_top && frames_.back().holds_records))) {
    read_record(is_at_top);
  } else if ((mark == '[' || mark == '{') && depth < kMaxDepth) {
    ++at_;
    frames_.push_back({mark == '[' ? ']' : '}', holds_records, true, std::move(path)});
  } else {
    read_value(n_bytes, depth);
    found_.bytes.resize(n_bytes);
    found_.values.resize(n_values);
  }
  if (depth) frames_[depth - 1].is_empty = false;
  return true;
}

void JsonParser::read_record(bool is_at_top) {
  const std::size_t start = at_, root = found_.values.size();
  read_value(found_.bytes.size(), 0);
  if (is_at_top && !options_.has_lines) options_.has_lines = next_mark();
  const Index line = line_of(start);
  ++n_records_;
  if (!take_fields(root, line)) return;
  found_.roots.push_back(root);
  found_.places.push_back(!is_at_top ? -n_records_ : options_.has_lines ? line : 0);
}

bool JsonParser::take_fields(std::size_t root, Index line) {
  for (std::size_t field = 0; field < options_.fields.size(); ++field) {
    const std::string& name = options_.fields[field];
    const std::size_t first = take_out(found_, root, name);
    const std::size_t end = first ? found_.values[first].end : 0;
    const bool is_one = end - first <= (first && found_.values[first].kind == '[' ? 2 : 1);
    if (field == 0 && options_.first_field_is_class && !is_one) {
      found_.errors.emplace_back(
          line, "'" + name + "' holds several values, but a class is one; name an inner key as " +
                    name + ".key, save a table from pandas with orient=\"records\", or see " +
                    "TreeFeatures for several labels");
      return false;
    }
    std::string& text = found_.fields[field].emplace_back();
    for (std::size_t at = first; at < end; ++at)
      if (found_.values[at].kind != 'n' && !found_.text(at).empty())
        text.append(text.empty() ? "" : ", ").append(found_.text(at));
  }
  return true;
}

void JsonParser::read_value(std::size_t key, std::size_t depth) {
  if (depth >= kMaxDepth) fail("it is nested past the limit of 2,048 levels");
  char kind = next_mark();
  const std::size_t own = found_.values.size(), text = found_.bytes.size();
  found_.values.emplace_back();
  if (kind == '"')
    read_string();
  else if (kind != '{' && kind != '[')
    kind = read_scalar();
  const std::size_t text_end = found_.bytes.size();
  if (kind == '{' || kind == '[') {
    const char closer = kind == '{' ? '}' : ']';
    for (++at_; next_mark() != closer;) {
      if (found_.values.size() > own + 1) expect_comma(closer);
      const std::size_t inner_key = found_.bytes.size();
      if (kind == '{') read_key();
      read_value(inner_key, depth + 1);
    }
    ++at_;
  }
  found_.values[own] = {kind, false, key, text, text_end, found_.values.size()};
}

void JsonParser::read_key() {
  if (next_mark() != '"') fail("expected a key in double quotes");
  read_string();
  if (next_mark() != ':') fail("expected ':'");
  ++at_;
}

void JsonParser::read_string() {
  constexpr std::string_view kEscapes = "\"\\/bfnrt", kMeanings = "\"\\/\b\f\n\r\t";
  for (const std::size_t opening = at_++;;) {
    const std::size_t start = at_;
    while (at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\\') ++at_;
    found_.bytes += text_.substr(start, at_ - start);
    if (has(1) && text_[at_] == '"') return void(++at_);
    if (!has(2)) at_ = opening, fail("this string never ends");
    if (const std::size_t known = kEscapes.find(text_[at_ + 1]); known != npos) {
      found_.bytes += kMeanings[known];
      at_ += 2;
      continue;
    }
    char32_t code = read_code();
    if (const std::size_t next = at_;
        code >> 10 == 0x36 && has(2) && text_.substr(at_, 2) == "\\u") {
      const char32_t low = read_code();
      low >> 10 == 0x37 ? code = 0x10000 + (code % 1024 << 10) + low % 1024 : at_ = next;
    }
    append_utf8(code >> 11 == 0x1B ? U'?' : code, found_.bytes);  // half a surrogate pair
  }
}

char32_t JsonParser::read_code() {
  std::uint32_t code = 0;
  const char* escape = text_.data() + at_;
  if (!has(6) || escape[1] != 'u' ||
      std::from_chars(escape + 2, escape + 6, code, 16).ptr != escape + 6)
    fail("this escape is not one of JSON's");
  at_ += 6;
  return code;
}

char JsonParser::read_scalar() {
  std::size_t size = 0;
  const auto belongs = [](char c) { return c > ' ' && !std::strchr(",:\"[]{}", c); };
  while (has(size + 1) && belongs(text_[at_ + size])) ++size;
  const std::string_view typed = text_.substr(at_, size);
  const std::string_view digits = typed.substr(typed.starts_with('-'));
  if (typed == "true" || typed == "false" || typed == "null") {
    found_.bytes += typed;
  } else if (typed == "NaN" || digits == "Infinity") {  // as Python writes them
    found_.bytes += typed == "NaN" ? "nan" : typed == digits ? "inf" : "-inf";
  } else {
    double value = 0;
    const auto [end, error] = std::from_chars(typed.data(), typed.data() + size, value);
    if (digits.empty() || digits[0] < '0' || digits[0] > '9' || end != typed.data() + size)
      fail("expected a value");
    error == std::errc() ? append_number(found_.bytes, typed, value) : void(found_.bytes += typed);
  }
  at_ += size;
  return typed == "null" || typed == "NaN" ? 'n' : ' ';
}

// Whether so many bytes are left. If they may yet come, the step is given up.
bool JsonParser::has(std::size_t count) {
  if (text_.size() - at_ < count && !is_whole_) throw CutShort();
  return text_.size() - at_ >= count;
}

// Goes to the next byte that is not space, and returns it; 0 at the end. The mark that parts a JSON
// sequence is space too, and so is the byte-order mark of a joined file.
char JsonParser::next_mark() {
  for (; has(1); ++at_) {
    const char byte = text_[at_];
    if (byte == '\xEF' && text_.substr(at_, 3) == "\xEF\xBB\xBF")
      at_ += 2;
    else if (byte != ' ' && (byte < '\t' || byte > '\r') && byte != '\x1E')
      return byte;
  }
  return 0;
}

void JsonParser::expect_comma(char closer) {
  if (next_mark() != ',') fail(std::string("expected ',' or '") + closer + "'");
  ++at_;
}

void JsonParser::fail(const std::string& cause) const {
  std::string_view found = text_.substr(at_, 20);
  found = found.substr(0, found.find('\n'));
  throw Malformed{cause + ", at " + (found.empty() ? "the end" : "'" + std::string(found) + "'")};
}

// Positions are asked for in ascending order.
Index JsonParser::line_of(std::size_t position) {
  line_ += std::count(buffer_.begin() + counted_, buffer_.begin() + position, '\n');
  counted_ = position;
  return line_;
}

}  // namespace pysom
