#pragma once
// What the parsers of graph files share.

#include <string>

#include "common/hash.hpp"

namespace pysom {

struct GraphSyntaxError {
  Index line;
  std::string cause;
};

// Records of one kind, such as edges, as triples of (record, key, value).
struct RecordTable {
  std::vector<Index> lines;  // of each record
  std::vector<Id> records, keys, values;

  Id start(Index line) {
    lines.push_back(line);
    return Id(lines.size() - 1);
  }
  void add(Id record, Id key, Id value) {
    records.push_back(record);
    keys.push_back(key);
    values.push_back(value);
  }
};

// Numbers names in order of first appearance. Small whole numbers, the usual names in large
// files, are found in a plain array, at a third of the cost of hashing.
class Names {
 public:
  Id intern(std::string_view name) {
    Index number = 0;
    bool is_plain = !name.empty() && name.size() <= 7 && (name[0] != '0' || name.size() == 1);
    for (std::size_t i = 0; is_plain && i < name.size(); ++i) {
      is_plain = name[i] >= '0' && name[i] <= '9';
      number = 10 * number + (name[i] - '0');
    }
    if (!is_plain) return strings_.intern(name, table_);
    if (number >= std::ssize(by_number_)) by_number_.resize(number + number / 2 + 1, kNone);
    if (by_number_[number] == kNone) by_number_[number] = strings_.intern(name, table_);
    return by_number_[number];
  }
  const Strings& strings() const { return strings_; }

 private:
  Strings strings_;
  IdTable table_;
  std::vector<Id> by_number_;
};

}  // namespace pysom
