#pragma once
// GraphML and GEXF, as tables of (record, key, value).
//
// An XML attribute has the key "@name". A value that the file gives under an attribute's id has the
// key "=id". yEd's label has the key "drawn", and a declaration's default the key "default".

#include "graphs/readers/fields.hpp"

namespace pysom {

struct XmlGraph {
  Names keys, values;
  RecordTable graphs;  // not those nested in a vertex, whose parts join the outer graph
  RecordTable nodes, edges, declarations;
};

// `text` is UTF-8 whose lines end in \n. Throws GraphSyntaxError.
XmlGraph parse_xml_graph(std::string_view text);

}  // namespace pysom
