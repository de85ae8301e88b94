#pragma once
// The paths from the root that each item has, and how often.
//
// - The paths form a tree, in which a parent has a lower id than its children.
// - The type of a value is a step of its path. So the keys of a JSON object lie below its type, and
//   are not expected where the value is null.
// - Items with the same paths, as often, share one "shape". A shape lists parents before children.

#include "trees/forest/forest.hpp"

namespace pysom {

enum class Step : std::uint8_t {
  kName,     // a tag, attribute or key
  kElement,  // of an array
  kObject,
  kArray,
  kString,
  kNumber,
  kBoolean,
  kNull,
  kEmpty,  // an element of markup with nothing in it
};

enum class Typing : std::uint8_t {
  kNone,
  kByText,  // a node with no nodes in it holds a string, a number or nothing
  kJson,    // as the reader noted them; see json.hpp
};

struct Paths {
  // For each path. Hashes are the same in every Forest, and saved maps hold them.
  std::vector<Id> parents, names;  // kNone for a root; kNone for a step that is no name
  std::vector<std::uint8_t> steps, levels;
  std::vector<Hash> keys;
  std::vector<Hash> places;  // of the last name alone: where the path's children lie
  std::vector<Hash> links;   // of its parent's place and its own step
  Strings texts;             // of the names

  std::vector<Id> shapes;  // for each item
  std::vector<Index> offsets{0};
  // For each path of each shape: how many of its parents lack it, and how often the others have it.
  std::vector<Id> paths, lacking, fewest, most;
};

// Leaves with one of `text_labels` are text. `types` has a string for each item under kJson, which
// is empty if its types are not known. A level is a name or an element.
Paths find_paths(const Forest& forest, std::span<const std::uint8_t> text_labels, Typing typing,
                 const std::vector<std::string_view>& types, int most_levels);

}  // namespace pysom
