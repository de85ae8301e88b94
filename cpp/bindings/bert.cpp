#include "trees/words/bert.hpp"

#include "bindings/arrays.hpp"

namespace pysom::bindings {
namespace {

using Weights = std::pair<In<float>, In<float>>;  // a layer's weight and bias

Bert make_bert(const Weights& first_norm, const std::vector<std::array<Weights, 6>>& layers,
               Index n_heads, float epsilon, bool quantized) {
  const auto norm = [&](const Weights& each) {
    return LayerNorm{vector_of<float>(each.first), vector_of<float>(each.second), epsilon};
  };
  const auto linear = [&](const Weights& each) {
    return Linear(matrix_of(each.first), span_of(each.second), quantized);
  };
  std::vector<BertLayer> built;
  for (const auto& parts : layers)
    built.push_back({linear(parts[0]), linear(parts[1]), norm(parts[2]), linear(parts[3]),
                     linear(parts[4]), norm(parts[5])});
  return Bert(norm(first_norm), std::move(built), n_heads);
}

void run(const Bert& bert, Exact<float> states, const In<Index>& offsets) {
  const auto matrix = output_of(states);
  without_gil([&] { bert.run(matrix, span_of(offsets)); });
}

}  // namespace

void register_bert(py::module_& module) {
  py::class_<Bert>(module, "Bert")
      .def(py::init(&make_bert))
      .def("run", &run, "states"_a.noconvert(), "offsets"_a);
}

}  // namespace pysom::bindings
