#include "bindings/arrays.hpp"
#include "maps/communities/leiden.hpp"
#include "maps/communities/merging.hpp"
#include "maps/communities/positions.hpp"
#include "maps/communities/settling.hpp"

namespace pysom::bindings {
namespace {

// A network, and the SciPy matrix that it borrows, if any.
struct HeldNetwork {
  std::optional<SparseIn<double>> adjacency;
  Network network;
};

Partition partition_of(const Network& network, const In<Id>& groups) {
  require(groups.size() == network.size(), "each vertex needs a group");
  require_ids(span_of(groups), network.size(), "a group is out of range");
  return {groups.data(), groups.data() + groups.size()};
}

auto search_step(double (Search::*step)(const Network&, Partition&)) {
  return [step](const HeldNetwork& held, In<Id> start, double resolution, Hash seed, int threads) {
    Partition groups = partition_of(held.network, start);
    without_gil([&] {
      (Search(resolution, seed, threads).*step)(held.network, groups);
      renumber(groups);
    });
    return to_array(std::move(groups));
  };
}

}  // namespace

void register_communities(py::module_& module) {
  using Held = const HeldNetwork&;
  py::class_<HeldNetwork>(module, "Network")
      .def(py::init([](const py::object& matrix, int threads) {
        SparseIn<double> adjacency(matrix);
        Network network = without_gil([&] { return Network(adjacency.view, threads); });
        return HeldNetwork{std::move(adjacency), std::move(network)};
      }))
      .def("__len__", [](Held held) { return held.network.size(); })
      .def_property_readonly("n_ties", [](Held held) { return held.network.n_ties(); })
      .def_property_readonly("total", [](Held held) { return held.network.total(); })
      .def_property_readonly("degrees", array_property<HeldNetwork>([](Held held) -> const auto& {
                               return held.network.degrees();
                             }))
      .def_property_readonly("inside", array_property<HeldNetwork>([](Held held) -> const auto& {
                               return held.network.inside();
                             }))
      .def("matrix",
           [](Held held) { return to_scipy(without_gil([&] { return held.network.matrix(); })); })
      .def("contracted",
           [](Held held, In<Id> groups, Index n_groups, int threads) {
             require(n_groups >= 0, "the number of groups is negative");
             return HeldNetwork{std::nullopt, without_gil([&] {
                                  return held.network.contracted(span_of(groups), n_groups,
                                                                 threads);
                                })};
           })
      .def("connected_pieces",
           [](Held held, In<Id> first, In<Id> second, int threads) {
             return to_array(without_gil([&] {
               return held.network.connected_pieces(span_of(first), span_of(second), threads);
             }));
           })
      .def("degrees_within",
           [](Held held, In<Id> groups, int threads) {
             return to_array(without_gil(
                 [&] { return held.network.degrees_within(span_of(groups), threads); }));
           })
      .def("join_small_nodes",
           [](Held held, In<Id> start, const py::object& node_sizes, double least_size, Hash seed,
              int threads) {
             const Partition groups = partition_of(held.network, start);
             const auto sizes = vector_of<double>(node_sizes);
             return to_array(without_gil([&] {
               return join_small_nodes(held.network, groups, sizes, least_size, seed, threads);
             }));
           })
      .def("vertex_positions",
           [](Held held, In<Id> units, In<Id> groups, In<double> centres, int threads) {
             py::array_t<double> positions({held.network.size(), Index(2)});
             const Matrix<double> out(positions.mutable_data(), held.network.size(), 2);
             without_gil([&] {
               vertex_positions(held.network, span_of(units), span_of(groups), matrix_of(centres),
                                out, threads);
             });
             return positions;
           })
      .def("settle",
           [](Held held, const py::object& start, In<Id> groups, In<double> sizes, In<Id> owners,
              const py::object& touching, In<double> centres, double crowding) {
             auto units = vector_of<Id>(start);
             const SparseIn<double> around(touching);
             return to_array(without_gil([&] {
               return settle(held.network, std::move(units), span_of(groups), span_of(sizes),
                             span_of(owners), around.view, matrix_of(centres), crowding);
             }));
           })
      .def("ward_merges",
           [](Held held, In<Id> groups, In<float> points, In<double> sizes) {
             return to_array(without_gil([&] {
               return merge_along_ties(held.network, span_of(groups), matrix_of(points),
                                       span_of(sizes));
             }));
           })
      .def("strongest_merges",
           [](Held held, In<Id> groups) {
             return to_array(
                 without_gil([&] { return merge_strongest_ties(held.network, span_of(groups)); }));
           })
      .def("strongest_ties",
           [](Held held, In<Id> groups, Index count, int threads) {
             return to_scipy(without_gil(
                 [&] { return held.network.strongest_ties(span_of(groups), count, threads); }));
           })
      .def("move_nodes", search_step(&Search::move_nodes))
      .def("move_parts", search_step(&Search::move_parts));
}

}  // namespace pysom::bindings
