#include "bindings/arrays.hpp"
#include "maps/neighbors/buckets.hpp"
#include "maps/neighbors/copies.hpp"
#include "maps/neighbors/links.hpp"
#include "maps/neighbors/postings.hpp"

namespace pysom::bindings {
namespace {

// From a tuple of the two arrays, which keeps them alive.
NeighborLists lists_of(const py::tuple& found, bool is_own) {
  require(Exact<double>::check_(found[0]) && Exact<Id>::check_(found[1]),
          "the lists of neighbours have the wrong type");
  auto distances = found[0].cast<Exact<double>>();
  auto points = found[1].cast<Exact<Id>>();
  return {output_of(points), output_of(distances), is_own};
}

struct HeldPostings {
  SparseIn<float> points;
  Postings postings;
};

template <class AnyRuler>
py::array follow(const AnyRuler& ruler, const In<Id>& neighbors, const Searched& searched,
                 const In<Id>& order, const NeighborLists& lists, int threads) {
  const auto forward = matrix_of(neighbors);
  return to_array(without_gil([&] {
    const std::vector<Id> links = links_both_ways(forward);
    return follow_links(ruler, {links.data(), forward.rows, 2 * forward.cols}, searched,
                        span_of(order), lists, threads);
  }));
}

template <class T>
void register_dense(py::module_& module) {
  module.def("search_buckets", [](Exact<T> points, In<Id> buckets, In<T> centres, In<T> queries,
                                  In<Id> probes, py::tuple found, bool is_own, int threads) {
    const NeighborLists lists = lists_of(found, is_own);
    without_gil([&] {
      search_buckets(matrix_of(points), span_of(buckets), matrix_of(centres), matrix_of(queries),
                     matrix_of(probes), lists, threads);
    });
  });
  module.def("follow_dense_links", [](Exact<T> points, In<Id> neighbors, In<Id> buckets,
                                      In<T> queries, In<Id> probes, In<Id> order, py::tuple found,
                                      bool is_own, int threads) {
    return follow(DenseRuler<T>(matrix_of(points), matrix_of(queries)), neighbors,
                  {span_of(buckets), matrix_of(probes)}, order, lists_of(found, is_own), threads);
  });
}

}  // namespace

void register_neighbors(py::module_& module) {
  register_dense<float>(module);
  register_dense<double>(module);
  module.def("number_pieces", [](In<std::uint8_t> bytes, In<Index> offsets) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return to_array(without_gil([&] { return number_pieces(text, span_of(offsets)); }));
  });
  module.def("measure_sparse_pairs", [](const py::object& matrix, In<Id> others, int threads) {
    const SparseIn<float> points(matrix);
    const auto pairs = matrix_of(others);
    Exact<double> distances({pairs.rows, pairs.cols});
    const auto out = output_of(distances);
    without_gil([&] { measure_pairs(SparseRuler(points.view, points.view), pairs, out, threads); });
    return distances;
  });
  py::class_<HeldPostings>(module, "Postings")
      .def(py::init([](const py::object& matrix, int threads) {
        SparseIn<float> points(matrix);
        Postings postings = without_gil([&] { return Postings(points.view, threads); });
        return HeldPostings{std::move(points), std::move(postings)};
      }))
      .def("search",
           [](const HeldPostings& held, const py::object& matrix, Index budget, py::tuple found,
              bool is_own, int threads) {
             const SparseIn<float> queries(matrix);
             const NeighborLists lists = lists_of(found, is_own);
             without_gil([&] { held.postings.search(queries.view, budget, lists, threads); });
           })
      .def("follow_links", [](const HeldPostings& held, In<Id> neighbors, const py::object& matrix,
                              In<Id> order, py::tuple found, bool is_own, int threads) {
        const SparseIn<float> queries(matrix);
        return follow(SparseRuler(held.points.view, queries.view), neighbors, {{}, {nullptr, 0, 0}},
                      order, lists_of(found, is_own), threads);
      });
}

}  // namespace pysom::bindings
