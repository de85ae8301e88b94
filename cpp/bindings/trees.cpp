#include "bindings/arrays.hpp"
#include "trees/classify/hinge.hpp"
#include "trees/classify/likelihoods.hpp"
#include "trees/classify/scores.hpp"
#include "trees/classify/svm.hpp"
#include "trees/somsd/somsd.hpp"

namespace pysom::bindings {
namespace {

struct OwnedSpace {
  SparseIn<double> label_features;
  InputSpace space;

  OwnedSpace(const Grid& grid, const py::object& features, double label_weight, double slot_weight)
      : label_features(features), space{grid, label_features.view, label_weight, slot_weight} {}
};

template <class T>
Assignment assign(const NodeInputs& inputs, const OwnedSpace& owned, Exact<T> codebook,
                  int threads) {
  return without_gil(
      [&] { return assign_inputs(inputs, owned.space, matrix_of(codebook), threads); });
}

void register_somsd(py::module_& module) {
  py::class_<OwnedSpace>(module, "InputSpace")
      .def(py::init<const Grid&, const py::object&, double, double>());
  py::class_<NodeInputs>(module, "NodeInputs")
      .def(py::init([](std::shared_ptr<Forest> forest, bool siblings) {
        require(bool(forest), "expected a Forest");
        return without_gil([&] { return NodeInputs(forest, siblings); });
      }))
      .def_property_readonly("edge_inputs", array_property<NodeInputs>(&NodeInputs::edge_inputs))
      .def_property_readonly("root_inputs", array_property<NodeInputs>(&NodeInputs::root_inputs))
      .def("weights", [](const NodeInputs& inputs,
                         In<double> weights) { return to_array(inputs.weights(span_of(weights))); })
      .def("hits",
           [](const NodeInputs& inputs, In<Id> winners, Index units, int threads) {
             return to_scipy(
                 without_gil([&] { return inputs.hits(span_of(winners), units, threads); }));
           })
      .def("assign", &assign<float>)
      .def("assign", &assign<double>)
      .def("accumulate",
           [](const NodeInputs& inputs, const OwnedSpace& owned, const Assignment& assignment,
              In<double> weights, Exact<double> tallies, Exact<double> sums, int threads) {
             without_gil([&] {
               accumulate_inputs(inputs, owned.space, assignment, span_of(weights),
                                 output_of(tallies), output_of(sums), threads);
             });
           })
      .def("train_online", [](const NodeInputs& inputs, const OwnedSpace& owned, In<Index> order,
                              const OnlineStage& stage, Exact<double> codebook) {
        without_gil([&] {
          train_inputs_online(inputs, owned.space, span_of(order), stage, output_of(codebook));
        });
      });
}

py::tuple solve(const py::object& data, const py::object& class_weights, const py::object& start,
                In<Id> targets, In<Id> scored_rows, double cost, double tolerance,
                In<double> offsets, double bias, int threads) {
  const SparseIn<double> weights(class_weights), duals(start);
  const SvmProblem problem{weights.view, duals.view, span_of(targets), span_of(scored_rows),
                           cost,         tolerance,  span_of(offsets), bias};
  SvmSolution solution;
  if (py::isinstance<py::array>(data)) {
    const In<float> gram(data);
    solution = without_gil([&] { return solve_svm(matrix_of(gram), problem, threads); });
  } else {
    const SparseIn<float> features(data);
    solution = without_gil([&] { return solve_svm(features.view, problem, threads); });
  }
  return py::make_tuple(
      to_scipy(std::move(solution.duals)),
      to_array(std::move(solution.scores)).reshape({targets.size(), scored_rows.size()}),
      solution.converged);
}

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

py::array score(const py::object& features, In<Id> weight_rows, const py::object& weights,
                int threads) {
  const SparseIn<float> x(features), w(weights);
  auto scores =
      without_gil([&] { return linear_scores(x.view, span_of(weight_rows), w.view, threads); });
  return to_array(std::move(scores)).reshape({x.view.rows(), w.view.n_columns});
}

py::array likelihoods(const py::object& words, const In<float>& shares, float odds, int threads) {
  const SparseIn<float> counts(words);
  const auto table = matrix_of(shares);
  Exact<float> result({table.rows, table.cols});
  const auto out = output_of(result);
  without_gil([&] { left_out_likelihoods(counts.view, table, odds, out, threads); });
  return result;
}

}  // namespace

void register_features(py::module_& module);

void register_trees(py::module_& module) {
  register_features(module);
  register_somsd(module);
  module.def("solve_svm", &solve);
  module.def("hinge_sums", &sum_hinge);
  module.def("linear_scores", &score);
  module.def("left_out_likelihoods", &likelihoods);
}

}  // namespace pysom::bindings
