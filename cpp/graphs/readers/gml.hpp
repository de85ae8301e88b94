#pragma once
// GML, as tables of (record, key, value). networkx refuses repeated edges and any text but ASCII,
// and neither it nor igraph says on which line an edge went wrong.

#include "graphs/readers/fields.hpp"

namespace pysom {

struct Gml {
  Names keys;    // nested ones are joined, as in graphics.x
  Names values;  // a string keeps its opening quote
  RecordTable graphs, nodes, edges;
};

// Throws GraphSyntaxError.
Gml parse_gml(std::string_view text);

}  // namespace pysom
