#include "files/xml_cutter.hpp"

#include <algorithm>
#include <utility>

namespace pysom {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos;

bool is_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r'; }

// Joined files may each have a byte-order mark.
bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \n\t\r\xEF\xBB\xBF") == kAbsent;
}

std::size_t end_of(std::string_view text, std::size_t from, std::string_view closing) {
  const std::size_t at = text.find(closing, from);
  return at == kAbsent ? at : at + closing.size();
}

// A DOCTYPE is taken to end at its "[", so that its declarations are scanned one by one.
std::size_t end_of_tag(std::string_view text, std::size_t at, bool is_declaration) {
  for (; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '>' || (is_declaration && byte == '[')) return at + 1;
    if (byte == '"' || byte == '\'') at = text.find(byte, at + 1);
    if (at == kAbsent) break;
  }
  return kAbsent;
}

std::string_view name_at(std::string_view tag) {
  const auto is_end = [](char byte) { return is_space(byte) || byte == '>' || byte == '/'; };
  return {tag.begin(), std::ranges::find_if(tag, is_end)};
}

}  // namespace

std::vector<XmlPiece> XmlCutter::feed(std::string_view block) {
  buffer_.erase(0, start_).append(block);
  scanned_ -= std::exchange(start_, 0);
  if (!block.empty() && buffer_.size() - scanned_ < retry_size_) return {};
  while (true) {
    const std::size_t at = std::min(buffer_.find('<', scanned_), buffer_.size());
    if (is_after_document_)
      is_after_document_ = is_blank(std::string_view(buffer_).substr(scanned_, at - scanned_));
    scanned_ = at;
    if (at == buffer_.size() || !scan_markup(at)) break;
  }
  retry_size_ = 2 * (buffer_.size() - scanned_);
  if (block.empty() && !(is_after_document_ && scanned_ == buffer_.size())) {
    scanned_ = buffer_.size();
    cut(false);
  }
  return std::exchange(done_, {});
}

// Returns whether the markup is whole.
bool XmlCutter::scan_markup(std::size_t at) {
  const std::string_view text = buffer_, rest = text.substr(at);
  const char kind = rest.size() > 1 ? rest[1] : '\0';
  const bool is_comment = kind == '!' && rest.starts_with("<!--");
  std::size_t end = kAbsent;
  if (is_comment) {
    end = end_of(text, at + 4, "-->");
  } else if (kind == '?') {
    end = end_of(text, at + 2, "?>");
  } else if (kind == '!' && std::string_view("<![CDATA[").starts_with(rest.substr(0, 9))) {
    end = end_of(text, at, "]]>");
  } else {
    end = end_of_tag(text, at, kind == '!');
  }
  if (end == kAbsent) return false;
  scanned_ = end;
  if (is_after_document_) {
    const bool is_xml_declaration = rest.starts_with("<?xml") && is_space(rest[5]);
    is_after_document_ = is_comment || (kind == '?' && !is_xml_declaration);
    drop_until(is_after_document_ ? end : at);
  }
  if (kind == '!' || kind == '?') return true;
  if (kind == '/') {
    close_element(name_at(rest.substr(2)));
  } else {
    open_element(at, end);
    if (text[end - 2] == '/') close_element(name_at(rest.substr(1)));
  }
  return true;
}

void XmlCutter::open_element(std::size_t at, std::size_t end) {
  const std::string_view tag = std::string_view(buffer_).substr(at, end - at);
  const std::string_view name = name_at(tag.substr(1));
  if (open_.empty()) prolog_ = buffer_.substr(start_, at - start_);
  const std::string_view local = name.substr(name.find(':') + 1);
  const bool is_record = !open_records_ && std::ranges::find(records_, local) != records_.end();
  open_records_ += is_record;
  open_.push_back({open_tags_.size(), name.size(), is_record});
  // A tag in a record is never repeated, so its name is enough.
  open_tags_ += open_records_ ? tag.substr(0, name.size() + 1) : tag;
}

std::string_view XmlCutter::name_of(const OpenElement& element) const {
  return std::string_view(open_tags_).substr(element.tag_start + 1, element.name_size);
}

void XmlCutter::close_element(std::string_view name) {
  if (open_.empty() || name != name_of(open_.back())) return cut(false);
  open_records_ -= open_.back().is_record;
  open_tags_.resize(open_.back().tag_start);
  open_.pop_back();
  is_after_document_ = open_.empty();
  // What is repeated must stay a small part of what is parsed.
  const std::size_t least = std::max(piece_bytes_, 4 * (prolog_.size() + open_tags_.size()));
  if (open_.empty() || (!open_records_ && scanned_ - start_ >= least)) cut(true);
}

void XmlCutter::cut(bool closes_elements) {
  XmlPiece& piece = done_.emplace_back();
  piece.repeated_lines = std::ranges::count(repeated_, '\n');
  piece.first_line = line_;
  piece.text = std::exchange(repeated_, {}).append(buffer_, start_, scanned_ - start_);
  drop_until(scanned_);
  if (!closes_elements || open_.empty()) return;
  for (auto element = open_.rbegin(); element != open_.rend(); ++element)
    piece.text.append("</").append(name_of(*element)).append(">");
  repeated_ = prolog_ + open_tags_;
}

void XmlCutter::drop_until(std::size_t end) {
  line_ += std::count(buffer_.begin() + start_, buffer_.begin() + end, '\n');
  start_ = end;
}

}  // namespace pysom
