#include <map>

#include "bindings/arrays.hpp"
#include "trees/kernels/kernels.hpp"
#include "trees/kernels/weighing.hpp"

namespace pysom::bindings {
namespace {

template <class T>
void fill(const KernelColumns& columns, const KernelInput* rows, Exact<T> out, int threads) {
  const auto matrix = output_of(out);
  without_gil(
      [&] { rows ? columns.cross(*rows, matrix, threads) : columns.gram(matrix, threads); });
}

template <class Array>
Exact<double> weigh(Array values, const py::object& duals, int threads) {
  const SparseIn<double> weights(duals);
  const auto matrix = matrix_of(values);
  Exact<double> scores({matrix.rows, weights.view.rows()});
  const auto out = output_of(scores);
  without_gil([&] { weigh_columns(matrix, weights.view, out, threads); });
  return scores;
}

KernelOptions make_options(const std::string& kind, const std::string& leaves, double decay,
                           double mu, double terminal_factor) {
  static const std::map<std::string, KernelKind> kinds{{"st", KernelKind::kSubtree},
                                                       {"sst", KernelKind::kSubsetTree},
                                                       {"pt", KernelKind::kPartialTree}};
  static const std::map<std::string, Leaves> roles{
      {"nodes", Leaves::kNodes}, {"words", Leaves::kWords}, {"none", Leaves::kNone}};
  return {kinds.at(kind), roles.at(leaves), decay, mu, terminal_factor};
}

KernelInput plain_input(std::shared_ptr<Forest> forest) {
  require(bool(forest), "expected a Forest");
  return {std::move(forest)};
}

KernelInput input_with_words(std::shared_ptr<Forest> forest, In<Id> node_words, In<Hash> classes,
                             In<float> vectors) {
  KernelInput input = plain_input(std::move(forest));
  const auto matrix = matrix_of(vectors);
  require(matrix.rows == classes.size() && matrix.cols > 0, "each word needs a class and a vector");
  for (Id word : span_of(node_words))
    require(word >= kNone && word < matrix.rows, "a word is out of range");
  input.words = std::make_shared<Words>(Words{vector_of<Id>(node_words), vector_of<Hash>(classes),
                                              vector_of<float>(vectors), matrix.cols});
  return input;
}

}  // namespace

void register_tree_kernels(py::module_& module) {
  py::class_<KernelOptions>(module, "KernelOptions").def(py::init(&make_options));
  py::class_<KernelInput>(module, "KernelInput")
      .def(py::init(&plain_input))
      .def(py::init(&input_with_words));
  py::class_<KernelColumns>(module, "KernelColumns")
      .def(py::init(
          [](const KernelInput& input, const KernelOptions& options, bool normalize, int threads) {
            return without_gil([&] {
              return std::make_unique<KernelColumns>(input, options, normalize, threads);
            });
          }))
      .def("fill", &fill<float>, "rows"_a, "out"_a.noconvert(), "threads"_a)
      .def("fill", &fill<double>, "rows"_a, "out"_a.noconvert(), "threads"_a);
  module.def("weigh_columns", &weigh<Exact<float>>, "values"_a.noconvert(), "duals"_a, "threads"_a);
  module.def("weigh_columns", &weigh<In<double>>, "values"_a, "duals"_a, "threads"_a);
  module.def("subtree_log_weights", [](const Forest& forest, const KernelOptions& options) {
    return to_array(subtree_log_weights(forest, options));
  });
}

}  // namespace pysom::bindings
