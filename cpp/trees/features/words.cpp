#include "trees/features/words.hpp"

#include <array>
#include <bit>

#include "common/parallel.hpp"

namespace pysom {
namespace {

// The code point at `at`, which moves past it. Bytes that are not UTF-8 give some number.
std::uint32_t next_code_point(std::string_view text, std::size_t& at) {
  const auto first = std::uint8_t(text[at++]);
  if (first < 0x80) return first;
  const int length = std::min(std::countl_one(first), 4);
  std::uint32_t point = first & (0x7F >> length);
  for (int i = 1; i < length && at < text.size(); ++i) point = (point << 6) | (text[at++] & 0x3F);
  return point;
}

std::array<Character, 128> describe_ascii() {
  std::array<Character, 128> table;
  for (char c = 'a'; c <= 'z'; ++c) {
    table[c] = {Letter::kLower, {c}};
    table[c - 'a' + 'A'] = {Letter::kUpper, {c}};
  }
  for (char c = '0'; c <= '9'; ++c) table[c] = {Letter::kDigit, {c}};
  for (char c : std::string_view("?!$%")) table[c] = {Letter::kSign, {c}};
  return table;
}

// KeLP writes a word as LEX##run::v.
std::string_view without_kelp_marks(std::string_view text) {
  constexpr std::string_view kPrefix = "LEX##";
  if (!text.starts_with(kPrefix)) return text;
  text.remove_prefix(kPrefix.size());
  return text.substr(0, text.rfind("::"));
}

class Cutter {
 public:
  explicit Cutter(const Alphabet& alphabet) : alphabet_(alphabet) {}

  void cut(std::string_view text) {
    read(text);
    const Index count = std::ssize(kinds_);
    for (Index begin = 0, end = 1; begin < count; begin = end++) {
      if (kinds_[begin] == Letter::kGap) continue;
      while (end < count && continues_word(end)) ++end;
      if (kinds_[begin] == Letter::kUnspaced && begin > 0 && kinds_[begin - 1] == kinds_[begin])
        add(folded(begin - 1, end));
      add(folded(begin, end));
    }
    if (std::ssize(result.ids) == result.offsets.back() && !text.empty()) add(text);
  }

  LabelWords result;

 private:
  // An accent is part of the character before it.
  void read(std::string_view text) {
    static const Character unknown;
    kinds_.clear();
    starts_.clear();
    folded_.clear();
    for (std::size_t at = 0; at < text.size();) {
      const std::uint32_t point = next_code_point(text, at);
      const Character* character = &unknown;
      if (point < ascii_.size()) {
        character = &ascii_[point];
      } else if (const auto found = alphabet_.find(point); found != alphabet_.end()) {
        character = &found->second;
      }
      if (character->kind != Letter::kAccent) {
        kinds_.push_back(character->kind);
        starts_.push_back(folded_.size());
      }
      folded_ += character->folded;
    }
    starts_.push_back(folded_.size());
  }

  bool continues_word(Index at) const {
    const Letter before = kinds_[at - 1], here = kinds_[at];
    if (here == Letter::kDigit) return before == Letter::kDigit;
    if (here == Letter::kLower) return before == Letter::kLower || before == Letter::kUpper;
    // In HTMLParser the P starts a word.
    const bool starts_hump = at + 1 < std::ssize(kinds_) && kinds_[at + 1] == Letter::kLower;
    return here == Letter::kUpper && before == Letter::kUpper && !starts_hump;
  }

  std::string_view folded(Index begin, Index end) const {
    return std::string_view(folded_).substr(starts_[begin], starts_[end] - starts_[begin]);
  }
  void add(std::string_view word) { result.ids.push_back(result.words.intern(word, table_)); }

  const std::array<Character, 128> ascii_ = describe_ascii();
  const Alphabet& alphabet_;
  IdTable table_;
  std::vector<Letter> kinds_;
  std::vector<std::size_t> starts_;
  std::string folded_;
};

}  // namespace

std::vector<std::uint32_t> characters_beyond_ascii(const Strings& labels) {
  constexpr std::uint32_t kCodePoints = 0x110000;
  std::vector<bool> seen(kCodePoints);
  std::vector<std::uint32_t> points;
  for (Index label = 0; label < labels.size(); ++label) {
    const std::string_view text = unmarked(labels[label]);
    for (std::size_t at = 0; at < text.size();) {
      const std::uint32_t point = next_code_point(text, at);
      if (point < 0x80 || point >= kCodePoints || seen[point]) continue;
      seen[point] = true;
      points.push_back(point);
    }
  }
  return points;
}

LabelWords cut_words(const Strings& labels, std::span<const std::uint8_t> chosen,
                     const Alphabet& alphabet) {
  require(std::ssize(chosen) == labels.size(), "each label needs a flag");
  Cutter cutter(alphabet);
  for (Index label = 0; label < labels.size(); ++label) {
    if (label % 4096 == 0) checkpoint();
    if (chosen[label]) cutter.cut(without_kelp_marks(unmarked(labels[label])));
    cutter.result.offsets.push_back(std::ssize(cutter.result.ids));
  }
  return std::move(cutter.result);
}

}  // namespace pysom
