#pragma once
// Non-owning views, and the sparse matrix that all subjects exchange.

#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

namespace pysom {

using Index = std::int64_t;  // sizes and offsets
using Id = std::int32_t;     // a label, subtree, unit, vertex or column
constexpr Id kNone = -1;

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

inline void require_ids(std::span<const Id> ids, Index limit, const char* message) {
  bool in_range = true;
  for (Id id : ids) in_range &= id >= 0 && id < limit;
  require(in_range, message);
}

// Row-major; `stride` elements lie between the starts of two rows.
template <class T>
struct Matrix {
  T* data;
  Index rows, cols, stride;

  Matrix(T* data, Index rows, Index cols) : Matrix(data, rows, cols, cols) {}
  Matrix(T* data, Index rows, Index cols, Index stride)
      : data(data), rows(rows), cols(cols), stride(stride) {}
  operator Matrix<const T>() const { return {data, rows, cols, stride}; }

  T* operator[](Index row) const { return data + row * stride; }
  Matrix block(Index row, Index col, Index n_rows, Index n_cols) const {
    return {data + row * stride + col, n_rows, n_cols, stride};
  }
};

inline void require_offsets(std::span<const Index> offsets, Index total) {
  bool rising = !offsets.empty() && offsets.front() == 0 && offsets.back() == total;
  for (Index i = 1; i < std::ssize(offsets); ++i) rising &= offsets[i - 1] <= offsets[i];
  require(rising, "offsets must rise from 0 to the number of entries");
}

// Compressed rows. Columns within a row need not be sorted.
template <class T>
struct SparseView {
  std::span<const Index> offsets;
  std::span<const Id> columns;
  std::span<const T> values;
  Index n_columns = 0;

  Index rows() const { return std::ssize(offsets) - 1; }
  void validate() const {
    require_offsets(offsets, std::ssize(columns));
    require(values.size() == columns.size(), "a sparse matrix needs one value for each column");
    require_ids(columns, n_columns, "a sparse matrix has a column out of range");
  }
};

template <class T>
struct Sparse {
  std::vector<Index> offsets{0};
  std::vector<Id> columns;
  std::vector<T> values;
  Index n_columns = 0;

  Index rows() const { return std::ssize(offsets) - 1; }
  SparseView<T> view() const { return {offsets, columns, values, n_columns}; }
  void push(Id column, T value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { offsets.push_back(std::ssize(columns)); }
};

// The positions that hold each key, in rising order: a counting sort.
struct Groups {
  std::vector<Index> offsets;
  std::vector<Id> members;

  Groups() = default;
  Groups(std::span<const Id> keys, Index n_keys) : offsets(n_keys + 2), members(keys.size()) {
    for (Id key : keys) ++offsets[key + 2];
    for (Index k = 2; k < n_keys + 2; ++k) offsets[k] += offsets[k - 1];
    for (Index i = 0; i < std::ssize(keys); ++i) members[offsets[keys[i] + 1]++] = Id(i);
    offsets.pop_back();
  }
  Index size() const { return std::ssize(offsets) - 1; }
  std::span<const Id> operator[](Index key) const {
    return {members.data() + offsets[key], members.data() + offsets[key + 1]};
  }
};

}  // namespace pysom
