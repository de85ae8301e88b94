#include "bindings/arrays.hpp"
#include "maps/checks.hpp"
#include "maps/smoothing.hpp"
#include "maps/vectors.hpp"

namespace pysom::bindings {
namespace {

template <class T>
void register_typed(py::module_& module) {
  module.def(
      "first_out_of_range",
      [](Exact<T> values, double low, double high, int threads) {
        return without_gil([&] { return first_out_of_range(span_of(values), low, high, threads); });
      },
      "values"_a.noconvert(), "low"_a, "high"_a, "threads"_a);
  module.def(
      "survey_square",
      [](Exact<T> matrix, int threads) {
        const auto survey = without_gil([&] { return survey_square(matrix_of(matrix), threads); });
        return std::tuple(survey.least, survey.greatest, survey.asymmetry);
      },
      "matrix"_a.noconvert(), "threads"_a);
  module.def(
      "update_prototypes",
      [](const Grid& grid, double radius, In<double> sums, In<double> weights, double inertia,
         Exact<T> prototypes, int threads) {
        without_gil([&] {
          update_prototypes(grid, radius, matrix_of(sums), span_of(weights), inertia,
                            output_of(prototypes), threads);
        });
      },
      "grid"_a, "radius"_a, "sums"_a, "weights"_a, "inertia"_a, "prototypes"_a.noconvert(),
      "threads"_a);
  module.def(
      "assign_vectors",
      [](Exact<T> items, In<T> codebook, int threads) {
        return without_gil(
            [&] { return assign_vectors(matrix_of(items), matrix_of(codebook), threads); });
      },
      "items"_a.noconvert(), "codebook"_a, "threads"_a);
  module.def(
      "accumulate_vectors",
      [](const Grid& grid, Exact<T> items, const Assignment& assignment, In<double> weights,
         Exact<double> tallies, Exact<double> sums, int threads) {
        without_gil([&] {
          accumulate_vectors(grid, matrix_of(items), assignment, span_of(weights),
                             output_of(tallies), output_of(sums), threads);
        });
      },
      "grid"_a, "items"_a.noconvert(), "assignment"_a, "weights"_a, "tallies"_a.noconvert(),
      "sums"_a.noconvert(), "threads"_a);
}

}  // namespace

void register_maps(py::module_& module) {
  py::class_<Grid>(module, "Grid")
      .def(py::init<Id, Id, bool>())
      .def("positions", [](const Grid& grid) {
        std::vector<double> positions;
        for (Id unit = 0; unit < grid.size(); ++unit)
          positions.insert(positions.end(), {grid.x(unit), grid.y(unit)});
        return to_array(std::move(positions)).reshape({grid.size(), Index(2)});
      });
  py::class_<OnlineStage>(module, "OnlineStage").def(py::init<double, double, double, double>());
  py::class_<Assignment>(module, "Assignment")
      .def_property_readonly("winners", array_property<Assignment>(&Assignment::winners))
      .def_property_readonly("runners_up", array_property<Assignment>(&Assignment::runners_up))
      .def_property_readonly("distances", array_property<Assignment>(&Assignment::distances));
  module.def("smooth", [](const Grid& grid, double radius, In<double> values, int threads) {
    const auto source = matrix_of(values);
    Exact<double> out({source.rows, source.cols});
    without_gil([&] { smooth(grid, radius, source, output_of(out), threads); });
    return out;
  });
  register_typed<float>(module);
  register_typed<double>(module);
}

}  // namespace pysom::bindings
