#include "bindings/arrays.hpp"
#include "graphs/readers/gml.hpp"

namespace pysom::bindings {
namespace {

py::tuple to_tuple(GmlTable& table) {
  return py::make_tuple(to_array(std::move(table.lines)), to_array(std::move(table.records)),
                        to_array(std::move(table.keys)), to_array(std::move(table.values)));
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
  module.def("parse_gml", [](std::string_view text) {
    Gml gml = without_gil([&] { return parse_gml(text); });
    return py::make_tuple(to_list(gml.keys.strings()), to_list(gml.values.strings()),
                          to_tuple(gml.graphs), to_tuple(gml.nodes), to_tuple(gml.edges));
  });
}

}  // namespace pysom::bindings
