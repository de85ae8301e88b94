#pragma once
// Hashes and the table that numbers distinct things. Saved classifiers name their features by
// these hashes, so the functions are part of the file format and must never change.

#include <algorithm>
#include <limits>
#include <string_view>

#include "common/views.hpp"

namespace pysom {

using Hash = std::uint64_t;

// The SplitMix64 finaliser.
constexpr Hash scramble(Hash x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

constexpr Hash combine(Hash seed, Hash value) {
  return scramble(seed * 0x9e3779b97f4a7c15 + value + 1);
}

inline Hash hash_bytes(std::string_view bytes) {
  Hash hash = bytes.size();
  for (std::size_t start = 0; start < bytes.size(); start += 8) {
    Hash word = 0;
    const std::size_t length = std::min<std::size_t>(8, bytes.size() - start);
    for (std::size_t i = 0; i < length; ++i) word |= Hash(std::uint8_t(bytes[start + i])) << 8 * i;
    hash = combine(hash, word);
  }
  return hash;
}

// Gives ids 0, 1, ... in order of first appearance. The caller stores the things themselves.
class IdTable {
 public:
  Index size() const { return size_; }

  // The id for which equals(id) holds, or kNone.
  template <class Equals>
  Id find(Hash hash, Equals&& equals) const {
    return slots_[probe(std::uint32_t(hash), equals)].id;
  }

  // The same, but a thing not seen before gets the next id; `second` tells whether it did.
  template <class Equals>
  std::pair<Id, bool> insert(Hash hash, Equals&& equals) {
    Slot& slot = slots_[probe(std::uint32_t(hash), equals)];
    if (slot.id != kNone) return {slot.id, false};
    if (size_ == std::numeric_limits<Id>::max() - 1)
      throw std::length_error("more than 2^31 distinct parts; split the input");
    slot = {std::uint32_t(hash), Id(size_)};
    if (2 * ++size_ > std::ssize(slots_)) grow();
    return {Id(size_ - 1), true};
  }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    Id id = kNone;
  };

  template <class Equals>
  std::size_t probe(std::uint32_t tag, Equals&& equals) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = tag & mask;
    while (slots_[at].id != kNone && !(slots_[at].tag == tag && equals(slots_[at].id)))
      at = (at + 1) & mask;
    return at;
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old)
      if (slot.id != kNone) slots_[probe(slot.tag, [](Id) { return false; })] = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  Index size_ = 0;
};

// Byte strings end to end, with their hashes.
struct Strings {
  std::vector<char> bytes;
  std::vector<Index> offsets{0};
  std::vector<Hash> hashes;

  Index size() const { return std::ssize(offsets) - 1; }
  std::string_view operator[](Index id) const {
    return {bytes.data() + offsets[id], std::size_t(offsets[id + 1] - offsets[id])};
  }

  // The id of `text`, which is appended if `table`, this list's index, does not have it.
  Id intern(std::string_view text, IdTable& table) {
    const Hash hash = hash_bytes(text);
    const auto [id, is_new] = table.insert(hash, [&](Id other) { return (*this)[other] == text; });
    if (is_new) {
      bytes.insert(bytes.end(), text.begin(), text.end());
      offsets.push_back(std::ssize(bytes));
      hashes.push_back(hash);
    }
    return id;
  }
};

}  // namespace pysom
