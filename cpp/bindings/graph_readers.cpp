#include "bindings/arrays.hpp"
#include "graphs/readers/gml.hpp"
#include "graphs/readers/xml_graph.hpp"

namespace pysom::bindings {
namespace {

py::tuple to_tuple(RecordTable& table) {
  return py::make_tuple(to_array(std::move(table.lines)), to_array(std::move(table.records)),
                        to_array(std::move(table.keys)), to_array(std::move(table.values)));
}

// The buffers of an Arrow array of strings.
struct Texts {
  std::span<const std::int32_t> offsets;
  std::string_view bytes;

  Texts(const In<std::int32_t>& starts, const In<std::uint8_t>& data)
      : offsets(span_of(starts)), bytes(reinterpret_cast<const char*>(data.data()), data.size()) {
    require(!offsets.empty() && offsets.front() >= 0 && offsets.back() <= data.size() &&
                std::ranges::is_sorted(offsets),
            "the offsets do not fit the text");
  }
  Index size() const { return std::ssize(offsets) - 1; }
  std::string_view operator[](Index at) const {
    return bytes.substr(offsets[at], offsets[at + 1] - offsets[at]);
  }
};

using TextBuffers = std::pair<In<std::int32_t>, In<std::uint8_t>>;

py::tuple number_ends(Names& names, const TextBuffers& first, const TextBuffers& second) {
  const Texts sources(first.first, first.second), targets(second.first, second.second);
  require(sources.size() == targets.size(), "each edge needs two ends");
  std::vector<Id> from(sources.size()), to(sources.size());
  without_gil([&] {
    for (Index edge = 0; edge < sources.size(); ++edge) {
      const bool repeats = edge > 0 && sources[edge] == sources[edge - 1];  // most lists are sorted
      from[edge] = repeats ? from[edge - 1] : names.intern(sources[edge]);
      to[edge] = names.intern(targets[edge]);
    }
  });
  return py::make_tuple(to_array(std::move(from)), to_array(std::move(to)));
}

}  // namespace

void register_graph_readers(py::module_& module) {
  static const py::handle syntax_error =
      py::exception<GraphSyntaxError>(module, "GraphSyntaxError").release();
  py::register_local_exception_translator([](std::exception_ptr pointer) {
    try {
      if (pointer) std::rethrow_exception(pointer);
    } catch (const GraphSyntaxError& error) {
      py::set_error(syntax_error, py::make_tuple(error.line, error.cause));
    }
  });
  py::class_<Names>(module, "VertexNames")
      .def(py::init())
      .def("number_ends", &number_ends)
      .def("to_list", [](const Names& names) { return to_list(names.strings()); });
  module.def("parse_xml_graph", [](std::string_view text) {
    XmlGraph xml = without_gil([&] { return parse_xml_graph(text); });
    return py::make_tuple(to_list(xml.keys.strings()), to_list(xml.values.strings()),
                          to_tuple(xml.graphs), to_tuple(xml.nodes), to_tuple(xml.edges),
                          to_tuple(xml.declarations));
  });
  module.def("parse_gml", [](std::string_view text) {
    Gml gml = without_gil([&] { return parse_gml(text); });
    return py::make_tuple(to_list(gml.keys.strings()), to_list(gml.values.strings()),
                          to_tuple(gml.graphs), to_tuple(gml.nodes), to_tuple(gml.edges));
  });
}

}  // namespace pysom::bindings
