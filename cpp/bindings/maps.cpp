#include "bindings/arrays.hpp"
#include "common/dense.hpp"
#include "maps/checks.hpp"
#include "maps/matrices.hpp"
#include "maps/search/narrow.hpp"
#include "maps/search/sparse_rows.hpp"
#include "maps/search/wide.hpp"
#include "maps/smoothing.hpp"
#include "maps/vectors.hpp"
#include "maps/ward.hpp"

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
      "neighbourhood_energy",
      [](const Grid& grid, double radius, In<double> tallies, In<double> sums, Exact<T> prototypes,
         In<double> metric, int threads) {
        return without_gil([&] {
          return neighbourhood_energy<T>(grid, radius, matrix_of(tallies), matrix_of(sums),
                                         matrix_of(prototypes), span_of(metric), threads);
        });
      },
      "grid"_a, "radius"_a, "tallies"_a, "sums"_a, "prototypes"_a.noconvert(), "metric"_a,
      "threads"_a);
}

// A WideSearch, with the items that it views.
template <class T>
struct HeldSearch {
  Exact<T> items;
  WideSearch<T> search;
};

template <class T>
void register_vectors(py::module_& module, const char* search_name) {
  module.def(
      "assign_narrow",
      [](Exact<T> items, bool has_gaps, In<T> codebook, In<Id> hints, int threads) {
        return without_gil([&] {
          return assign_narrow(matrix_of(items), has_gaps, matrix_of(codebook), span_of(hints),
                               threads);
        });
      },
      "items"_a.noconvert(), "has_gaps"_a, "codebook"_a, "hints"_a, "threads"_a);
  py::class_<HeldSearch<T>>(module, search_name)
      .def("assign",
           [](const HeldSearch<T>& held, In<T> codebook, In<Id> hints, int threads) {
             return without_gil(
                 [&] { return held.search.assign(matrix_of(codebook), span_of(hints), threads); });
           })
      .def("sketches", [](const HeldSearch<T>& held) {
        const Index n_items = matrix_of(held.items).rows;
        Exact<T> coordinates({n_items, held.search.rank()});
        auto remainders = held.search.copy_sketches(output_of(coordinates));
        return std::pair(coordinates, to_array(std::move(remainders)));
      });
  module.def(
      "wide_search",
      [](Exact<T> items, bool has_gaps, In<T> centre, In<float> basis, int threads) {
        return HeldSearch<T>{items, without_gil([&] {
                               return WideSearch<T>(matrix_of(items), has_gaps, span_of(centre),
                                                    matrix_of(basis), threads);
                             })};
      },
      "items"_a.noconvert(), "has_gaps"_a, "centre"_a, "basis"_a, "threads"_a);
  module.def(
      "distances_between",
      [](Exact<T> items, bool has_gaps, In<T> points, int threads) {
        Exact<double> out({matrix_of(items).rows, matrix_of(points).rows});
        without_gil([&] {
          distances_between(matrix_of(items), has_gaps, matrix_of(points), output_of(out), threads);
        });
        return out;
      },
      "items"_a.noconvert(), "has_gaps"_a, "points"_a, "threads"_a);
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

void register_sparse_vectors(py::module_& module) {
  module.def("assign_sparse", [](const py::object& matrix, In<double> codebook, int threads) {
    const SparseIn<double> items(matrix);
    return without_gil([&] { return assign_sparse(items.view, matrix_of(codebook), threads); });
  });
  module.def("accumulate_sparse",
             [](const Grid& grid, const py::object& matrix, const Assignment& assignment,
                In<double> weights, Exact<double> tallies, Exact<double> sums, int threads) {
               const SparseIn<double> items(matrix);
               without_gil([&] {
                 accumulate_sparse(grid, items.view, assignment, span_of(weights),
                                   output_of(tallies), output_of(sums), threads);
               });
             });
}

template <class T>
void register_matrix_steps(py::module_& module) {
  module.def(
      "sum_rows_by_winner",
      [](Exact<T> matrix, In<double> weights, In<Id> before, In<Id> after, Exact<double> sums,
         int threads) {
        without_gil([&] {
          sum_rows_by_winner(matrix_of(matrix), span_of(weights), span_of(before), span_of(after),
                             output_of(sums), threads);
        });
      },
      "matrix"_a.noconvert(), "weights"_a, "before"_a, "after"_a, "sums"_a.noconvert(),
      "threads"_a);
  module.def(
      "choose_medians",
      [](Exact<T> matrix, In<double> costs, In<double> weights, In<Id> order, int threads) {
        return to_array(without_gil([&] {
          return choose_medians(matrix_of(matrix), matrix_of(costs), span_of(weights),
                                span_of(order), threads);
        }));
      },
      "matrix"_a.noconvert(), "costs"_a, "weights"_a, "order"_a, "threads"_a);
  module.def(
      "train_mixtures_online",
      [](const Grid& grid, Exact<T> kernel, In<Id> order, const OnlineStage& stage,
         Exact<double> mixtures, Exact<double> products, int threads) {
        without_gil([&] {
          train_mixtures_online(grid, matrix_of(kernel), span_of(order), stage, output_of(mixtures),
                                output_of(products), threads);
        });
      },
      "grid"_a, "kernel"_a.noconvert(), "order"_a, "stage"_a, "mixtures"_a.noconvert(),
      "products"_a.noconvert(), "threads"_a);
  module.def(
      "multiply_transposed",
      [](Exact<T> a, In<double> b, int threads) {
        Exact<double> out({matrix_of(a).rows, matrix_of(b).rows});
        without_gil([&] {
          multiply_transposed(matrix_of(a), matrix_of(b), output_of(out), false, threads);
        });
        return out;
      },
      "a"_a.noconvert(), "b"_a, "threads"_a);
}

}  // namespace

void register_maps(py::module_& module) {
  py::class_<Grid>(module, "Grid")
      .def(py::init<Id, Id, bool, bool>())
      .def("distances", py::vectorize(&Grid::distance))
      .def("touches", py::vectorize(&Grid::touches))
      .def("periods",
           [](const Grid& grid) {
             return std::pair(double(grid.cols), grid.rows * grid.row_height());
           })
      .def("positions", [](const Grid& grid) {
        std::vector<double> positions;
        for (Id unit = 0; unit < grid.size(); ++unit)
          positions.insert(positions.end(), {grid.x(unit), grid.y(unit)});
        return to_array(std::move(positions)).reshape({grid.size(), Index(2)});
      });
  py::class_<OnlineStage>(module, "OnlineStage").def(py::init<double, double, double, double>());
  py::class_<Assignment>(module, "Assignment")
      .def_readonly("n_checked", &Assignment::n_checked)
      .def_property_readonly("winners", array_property<Assignment>(&Assignment::winners))
      .def_property_readonly("runners_up", array_property<Assignment>(&Assignment::runners_up))
      .def_property_readonly("distances", array_property<Assignment>(&Assignment::distances));
  module.def("smooth", [](const Grid& grid, double radius, In<double> values, int threads) {
    const auto source = matrix_of(values);
    Exact<double> out({source.rows, source.cols});
    without_gil([&] { smooth(grid, radius, source, output_of(out), threads); });
    return out;
  });
  module.def("assign_from_table", [](In<double> table, double factor, In<double> unit_terms,
                                     In<double> item_terms, int threads) {
    return without_gil([&] {
      return assign_from_table(matrix_of(table), factor, span_of(unit_terms), span_of(item_terms),
                               threads);
    });
  });
  module.def("row_products", [](In<double> a, In<double> b, int threads) {
    return to_array(without_gil([&] { return row_products(matrix_of(a), matrix_of(b), threads); }));
  });
  module.def("ward_merges", [](In<double> squared_distances, In<double> weights) {
    return to_array(
        without_gil([&] { return ward_merges(matrix_of(squared_distances), span_of(weights)); }));
  });
  module.def("tally", [](const Grid& grid, const Assignment& assignment, In<double> weights) {
    Exact<double> tallies({grid.size(), Index(kTallies)});
    accumulate(grid, assignment, span_of(weights), output_of(tallies), {nullptr, grid.size(), 0}, 1,
               [](Id, double, double*) {});
    return tallies;
  });
  module.def("multiply_sparse", [](const py::object& matrix, In<float> b, int threads) {
    const SparseIn<float> a(matrix);
    Exact<float> out({a.view.rows(), matrix_of(b).cols});
    without_gil([&] { multiply_sparse(a.view, matrix_of(b), output_of(out), threads); });
    return out;
  });
  register_matrix_steps<float>(module);
  register_matrix_steps<double>(module);
  register_typed<float>(module);
  register_typed<double>(module);
  register_vectors<float>(module, "WideSearch32");
  register_vectors<double>(module, "WideSearch64");
  register_sparse_vectors(module);
}

}  // namespace pysom::bindings
