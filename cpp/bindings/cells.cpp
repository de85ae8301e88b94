#include "files/cells.hpp"

#include "bindings/arrays.hpp"

namespace pysom::bindings {

void register_cells(py::module_& module) {
  py::class_<CellSplitter>(module, "CellSplitter")
      .def(py::init<char, int>())
      .def_readonly("row_line", &CellSplitter::row_line)
      .def_readonly("is_in_quotes", &CellSplitter::is_in_quotes)
      .def("feed",
           [](CellSplitter& splitter, std::string_view text, std::size_t most_rows) {
             require(text.ends_with('\n'), "the text must end with a line");
             return without_gil([&] { return splitter.feed(text, most_rows); });
           })
      .def("take", [](CellSplitter& splitter) {
        CellSplitter done = std::exchange(splitter, {' ', 0});
        return py::make_tuple(to_array(std::move(done.bytes)), to_array(std::move(done.ends)),
                              to_array(std::move(done.rows)));
      });
}

}  // namespace pysom::bindings
