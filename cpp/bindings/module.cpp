#include "bindings/arrays.hpp"
#include "common/parallel.hpp"
#include "common/simd.hpp"

namespace py = pybind11;

namespace pysom::bindings {
// Each is defined in the file of its subject.
void register_bert(py::module_& module);
void register_readers(py::module_& module);
void register_neighbors(py::module_& module);
}  // namespace pysom::bindings

PYBIND11_MODULE(_core, module) {
  module.doc() = "The C++ core of pysom. Private: its Python callers validate all input.";
  pysom::set_interrupt_hook([] {
    py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  module.def("instruction_set", pysom::simd::instruction_set);
  module.def("has_openmp", pysom::has_openmp);
  pysom::bindings::register_maps(module);
  pysom::bindings::register_neighbors(module);
  pysom::bindings::register_forest(module);
  pysom::bindings::register_readers(module);
  pysom::bindings::register_trees(module);
  pysom::bindings::register_bert(module);
  pysom::bindings::register_tree_kernels(module);
  pysom::bindings::register_graphs(module);
  pysom::bindings::register_graph_readers(module);
}
