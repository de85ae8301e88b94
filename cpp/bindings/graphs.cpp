#include "bindings/arrays.hpp"
#include "graphs/chebyshev.hpp"
#include "graphs/diffusion.hpp"
#include "graphs/directions.hpp"

namespace pysom::bindings {

void register_communities(py::module_& module);

void register_graphs(py::module_& module) {
  register_communities(module);
  py::class_<Graph>(module, "Graph")
      .def(py::init([](const py::object& matrix) {
        const SparseIn<double> adjacency(matrix);
        return without_gil([&] { return Graph(adjacency.view); });
      }))
      .def_property_readonly("degrees", array_property<Graph>(&Graph::degrees))
      .def("components",
           [](const Graph& graph) {
             return to_array(without_gil([&] { return graph.components(); }));
           })
      .def("diffusion_kernel", [](const Graph& graph, double beta, bool normalized, bool use_pade,
                                  Exact<double> out, int threads) {
        without_gil(
            [&] { diffusion_kernel(graph, beta, normalized, use_pade, output_of(out), threads); });
      });
  using Laplacian = ScaledLaplacian<float>;
  py::class_<Laplacian>(module, "ScaledLaplacian")
      .def(py::init([](const Graph& graph, In<double> masses) {
        return without_gil([&] { return Laplacian(graph, true, span_of(masses)); });
      }))
      .def("apply", [](const Laplacian& laplacian, In<double> coefficients, In<float> x,
                       Exact<float> out, Exact<float> spare, int threads) {
        without_gil([&] {
          laplacian.apply(span_of(coefficients), matrix_of(x), 0, output_of(out), output_of(spare),
                          threads);
        });
      });
  module.def("chebyshev_coefficients",
             [](double z, double error) { return to_array(chebyshev_coefficients(z, error)); });
  module.def("take_directions", [](In<float> heat, In<double> degrees, Exact<float> directions,
                                   Exact<float> next, int threads) {
    without_gil([&] {
      take_directions(matrix_of(heat), span_of(degrees), output_of(directions), output_of(next),
                      threads);
    });
  });
}

}  // namespace pysom::bindings
