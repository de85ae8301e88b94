#include "bindings/arrays.hpp"
#include "trees/kernels/kernels.hpp"

namespace pysom::bindings {
namespace {

template <class T>
void fill(const KernelColumns& columns, std::shared_ptr<Forest> rows, Exact<T> out, int threads) {
  without_gil([&] {
    rows ? columns.cross(rows, output_of(out), threads) : columns.gram(output_of(out), threads);
  });
}

}  // namespace

void register_tree_kernels(py::module_& module) {
  py::class_<KernelOptions>(module, "KernelOptions")
      .def(
          py::init([](const std::string& kind, const std::string& leaves, double decay, double mu) {
            return KernelOptions{kind == "st"    ? KernelKind::kSubtree
                                 : kind == "sst" ? KernelKind::kSubsetTree
                                                 : KernelKind::kPartialTree,
                                 leaves == "nodes"   ? Leaves::kNodes
                                 : leaves == "words" ? Leaves::kWords
                                                     : Leaves::kNone,
                                 decay, mu};
          }));
  py::class_<KernelColumns>(module, "KernelColumns")
      .def(py::init([](std::shared_ptr<Forest> forest, const KernelOptions& options, bool normalize,
                       int threads) {
        require(bool(forest), "expected a Forest");
        return without_gil(
            [&] { return std::make_unique<KernelColumns>(forest, options, normalize, threads); });
      }))
      .def("fill", &fill<float>, "rows"_a, "out"_a.noconvert(), "threads"_a)
      .def("fill", &fill<double>, "rows"_a, "out"_a.noconvert(), "threads"_a);
  module.def("subtree_log_weights", [](const Forest& forest, const KernelOptions& options) {
    return to_array(subtree_log_weights(forest, options));
  });
}

}  // namespace pysom::bindings
