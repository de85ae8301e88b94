#pragma once
// Gram and cross matrices of the subtree, subset-tree and partial-tree kernels.

#include <memory>

#include "trees/kernels/kernel_row.hpp"

namespace pysom {

// A Forest with its words, if the kernel is to compare them by their vectors.
struct KernelInput {
  std::shared_ptr<const Forest> forest;
  std::shared_ptr<const Words> words = std::make_shared<Words>();
};

// The distinct items of a Forest, with what a kernel needs to know of each.
struct KernelItems : KernelInput {
  std::vector<MatchKey> keys;
  std::vector<Index> distinct, positions;  // positions[item] is its place in `distinct`
  std::vector<double> log_scales;          // of 1 / sqrt(K(x, x)), or of 1; of 0 for an empty tree

  KernelItems(KernelInput input, const KernelOptions& options, bool normalize, int threads);
};

// A Forest prepared to be the columns of any number of matrices.
class KernelColumns {
 public:
  KernelColumns(KernelInput input, const KernelOptions& options, bool normalize, int threads);

  // Both use `out` as their only large storage. They throw std::overflow_error if a raw value
  // is beyond T.
  template <class T>
  void gram(Matrix<T> out, int threads) const;
  template <class T>
  void cross(KernelInput rows, Matrix<T> out, int threads) const;

 private:
  template <class T>
  void fill_distinct(const KernelItems& rows, bool lower_only, Matrix<T> out, int threads) const;

  KernelOptions options_;
  bool normalize_;
  KernelItems items_;
  KernelIndex index_;
  std::vector<double> scales_;
};

// log sqrt(Delta(a, a)) for each subtree under the subtree kernel.
std::vector<double> subtree_log_weights(const Forest& forest, const KernelOptions& options);

}  // namespace pysom
