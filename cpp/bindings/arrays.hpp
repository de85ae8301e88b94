#pragma once
// Between NumPy and SciPy objects and the core's views and containers.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "common/hash.hpp"

namespace pysom::bindings {

namespace py = pybind11;
using namespace py::literals;

// An input, converted if need be; and an array taken only as it is, for outputs and overloads.
template <class T>
using In = py::array_t<T, py::array::c_style | py::array::forcecast>;
template <class T>
using Exact = py::array_t<T, py::array::c_style>;

void register_maps(py::module_& module);
void register_forest(py::module_& module);
void register_trees(py::module_& module);
void register_tree_kernels(py::module_& module);
void register_graphs(py::module_& module);
void register_graph_readers(py::module_& module);

template <class T, int Flags>
std::span<const T> span_of(const py::array_t<T, Flags>& array) {
  return {array.data(), std::size_t(array.size())};
}

template <class T>
std::vector<T> vector_of(const py::object& object) {
  const In<T> array(object);
  return {array.data(), array.data() + array.size()};
}

template <class T, int Flags>
Matrix<const T> matrix_of(const py::array_t<T, Flags>& array) {
  require(array.ndim() == 2, "expected a matrix");
  return {array.data(), array.shape(0), array.shape(1)};
}

template <class T>
Matrix<T> output_of(Exact<T>& array) {
  require(array.ndim() == 2, "expected a matrix");
  return {array.mutable_data(), array.shape(0), array.shape(1)};
}

template <class T>
py::array_t<T> to_array(std::vector<T>&& values) {
  auto* owned = new std::vector<T>(std::move(values));
  py::capsule owner(owned, [](void* pointer) { delete static_cast<std::vector<T>*>(pointer); });
  return py::array_t<T>(py::ssize_t(owned->size()), owned->data(), owner);
}

inline py::list to_list(const Strings& strings) {
  py::list list(strings.size());
  for (Index id = 0; id < strings.size(); ++id) list[id] = py::cast(strings[id]);
  return list;
}

// A read-only array on memory that `owner` keeps alive.
template <class T>
py::array_t<T> view_of(const std::vector<T>& values, py::handle owner) {
  py::array_t<T> array(py::ssize_t(values.size()), values.data(), owner);
  array.attr("setflags")("write"_a = false);
  return array;
}

// A getter for a property that shows one of an object's vectors.
template <class Class, class Member>
auto array_property(Member member) {
  return [member](py::object self) {
    return view_of(std::invoke(member, self.cast<const Class&>()), self);
  };
}

// A SciPy CSR matrix, checked and kept alive.
template <class T>
struct SparseIn {
  In<Index> offsets;
  In<Id> columns;
  In<T> values;
  SparseView<T> view;

  explicit SparseIn(const py::object& matrix)
      : offsets(matrix.attr("indptr")),
        columns(matrix.attr("indices")),
        values(matrix.attr("data")),
        view{span_of(offsets), span_of(columns), span_of(values),
             matrix.attr("shape")[py::int_(1)].cast<Index>()} {
    require(matrix.attr("format").cast<std::string>() == "csr", "expected a CSR matrix");
    view.validate();
  }
};

template <class T>
py::object to_scipy(py::array_t<T> values, py::array_t<Id> columns, py::array offsets,
                    Index n_columns) {
  // With 64-bit offsets SciPy would copy the columns to 64 bits too.
  if (values.size() < std::numeric_limits<Id>::max()) offsets = In<Id>(offsets);
  return py::module_::import("scipy.sparse")
      .attr("csr_matrix")(py::make_tuple(values, columns, offsets),
                          "shape"_a = py::make_tuple(offsets.size() - 1, n_columns));
}

template <class T>
py::object to_scipy(Sparse<T>&& matrix) {
  return to_scipy(to_array(std::move(matrix.values)), to_array(std::move(matrix.columns)),
                  to_array(std::move(matrix.offsets)), matrix.n_columns);
}

template <class T>
py::object view_of(const Sparse<T>& matrix, py::handle owner) {
  return to_scipy(view_of(matrix.values, owner), view_of(matrix.columns, owner),
                  view_of(matrix.offsets, owner), matrix.n_columns);
}

template <class Work>
auto without_gil(Work&& work) {
  py::gil_scoped_release release;
  return work();
}

}  // namespace pysom::bindings
