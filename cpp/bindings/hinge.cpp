#include "trees/classify/hinge.hpp"

#include "bindings/arrays.hpp"

namespace pysom::bindings {
namespace {

py::tuple sum_hinge(const py::object& features, float constant, const In<double>& costs,
                    const In<Id>& classes, const In<Id>& targets, const In<float>& weights,
                    bool with_curvatures) {
  const SparseIn<float> x(features);
  const HingeProblem problem{x.view, constant, span_of(costs), span_of(classes), span_of(targets)};
  const auto table = matrix_of(weights);
  auto sums = without_gil([&] { return hinge_sums(problem, table, with_curvatures); });
  return py::make_tuple(
      to_array(std::move(sums.losses)),
      to_array(std::move(sums.gradients)).reshape({table.rows, table.cols}),
      to_array(std::move(sums.curvatures)).reshape({table.rows, with_curvatures ? table.cols : 0}));
}

}  // namespace

void register_hinge(py::module_& module) { module.def("hinge_sums", &sum_hinge); }

}  // namespace pysom::bindings
