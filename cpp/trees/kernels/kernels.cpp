#include "trees/kernels/kernels.hpp"

#include <optional>

#include "common/dense.hpp"

namespace pysom {
namespace {

// One thread's scratch space. The slow, overflow-proof row is made only if it is needed.
class Worker {
 public:
  Worker(const KernelOptions& options, const KernelItems& items)
      : options_(options), items_(items), plain_(options, *items.forest, items.keys) {}

  KernelRow<double>& plain() { return plain_; }
  KernelRow<LogNumber>& logarithmic() {
    if (!logarithmic_) logarithmic_.emplace(options_, *items_.forest, items_.keys);
    return *logarithmic_;
  }

  double log_self(Index item) {
    marks_.resize(items_.forest->n_subtrees(), kNone);
    const SubtreeIndex own(*items_.forest, items_.keys, {&item, 1}, marks_);
    const double self = plain_.compute(item, own, 1)[0];
    return std::isfinite(self) ? std::log(self) : logarithmic().compute(item, own, 1)[0].log;
  }

 private:
  const KernelOptions& options_;
  const KernelItems& items_;
  KernelRow<double> plain_;
  std::optional<KernelRow<LogNumber>> logarithmic_;
  std::vector<Id> marks_;
};

// Calls use(position, worker) for each distinct item, the last first: later rows are longer.
template <class Use>
void for_each_distinct(const KernelOptions& options, const KernelItems& items, Index block,
                       int threads, Use use) {
  const Index n = std::ssize(items.distinct);
  PerWorker<std::optional<Worker>> workers(threads);
  parallel_blocks(n, std::clamp<Index>(n / 64, 1, block), threads,
                  [&](Index begin, Index end, int worker) {
                    if (!workers[worker]) workers[worker].emplace(options, items);
                    for (Index at = begin; at < end; ++at) use(n - 1 - at, *workers[worker]);
                  });
}

// A tree with no fragments has K(x, x) = 0, and its normalised values are taken as 0.
double log_scale(double log_self) { return std::isinf(log_self) ? log_self : -0.5 * log_self; }

SubtreeIndex index_of(const KernelItems& items) {
  std::vector<Id> marks(items.forest->n_subtrees(), kNone);
  return {*items.forest, items.keys, items.distinct, marks};
}

// Grows the distinct rows and columns, held in the top left corner, to the whole matrix.
template <class T>
void repeat_equal_items(const KernelItems& rows, const KernelItems& columns, Matrix<T> out,
                        int threads) {
  const Index n_rows = std::ssize(rows.distinct), n_columns = std::ssize(columns.distinct);
  if (n_columns < out.cols)
    parallel_blocks(n_rows, block_for(out.cols), threads, [&](Index begin, Index end, int) {
      for (Index i = begin; i < end; ++i)
        for (Index j = out.cols; j-- > 0;) out[i][j] = out[i][columns.positions[j]];
    });
  // A row comes from one above it, so going upwards overwrites nothing that is still needed.
  if (n_rows == out.rows) return;
  parallel_blocks(out.rows - n_rows, block_for(out.cols / 4), threads,
                  [&](Index begin, Index end, int) {
                    for (Index i = n_rows + begin; i < n_rows + end; ++i)
                      std::copy_n(out[rows.positions[i]], out.cols, out[i]);
                  });
  parallel_blocks(out.cols, 512, threads, [&](Index begin, Index end, int) {
    for (Index i = n_rows - 1; i >= 0 && rows.positions[i] < i; --i)
      std::copy(out[rows.positions[i]] + begin, out[rows.positions[i]] + end, out[i] + begin);
  });
}

}  // namespace

KernelItems::KernelItems(std::shared_ptr<const Forest> source, const KernelOptions& options,
                         bool normalize, int threads)
    : forest(std::move(source)),
      keys(match_keys(*forest, options.kind)),
      positions(first_equal_items(*forest)) {
  for (Index item = 0; item < forest->size(); ++item) {
    const Index first = positions[item];
    positions[item] = first == item ? std::ssize(distinct) : positions[first];
    if (first == item) distinct.push_back(item);
  }
  if (!normalize) return;
  log_selves.resize(distinct.size());
  for_each_distinct(options, *this, 64, threads, [&](Index at, Worker& worker) {
    log_selves[at] = worker.log_self(distinct[at]);
  });
}

KernelColumns::KernelColumns(std::shared_ptr<const Forest> forest, const KernelOptions& options,
                             bool normalize, int threads)
    : options_(options),
      normalize_(normalize),
      items_(std::move(forest), options, normalize, threads),
      index_(index_of(items_)),
      scales_(items_.distinct.size(), 1.0) {
  if (normalize)
    std::ranges::transform(items_.log_selves, scales_.begin(),
                           [](double log) { return std::exp(log_scale(log)); });
}

template <class T>
void KernelColumns::fill_distinct(const KernelItems& rows, bool lower_only, Matrix<T> out,
                                  int threads) const {
  for_each_distinct(options_, rows, 16, threads, [&](Index i, Worker& worker) {
    const Index n = lower_only ? i + 1 : std::ssize(scales_);
    const double own_log = normalize_ ? log_scale(rows.log_selves[i]) : 0, own = std::exp(own_log);
    const double ceiling = normalize_ ? 1 : HUGE_VAL;
    const auto values = worker.plain().compute(rows.distinct[i], index_, n);
    T* const target = out[i];
    T overflow = 0;
    for (Index j = 0; j < n; ++j) {
      target[j] = T(std::min(values[j] * own * scales_[j], ceiling));
      overflow = values[j] < 1e300 && std::isfinite(target[j]) ? overflow : 1;
    }
    if (overflow != 0) {
      const auto logs = worker.logarithmic().compute(rows.distinct[i], index_, n);
      for (Index j = 0; j < n; ++j) {
        const double value =
            std::exp(logs[j].log + own_log + (normalize_ ? log_scale(items_.log_selves[j]) : 0));
        if (value > std::numeric_limits<T>::max())
          throw std::overflow_error("a raw value overflows");
        target[j] = T(std::min(value, ceiling));
      }
    }
    if (lower_only && normalize_ && !std::isinf(own_log)) target[i] = 1;
  });
}

template <class T>
void KernelColumns::gram(Matrix<T> out, int threads) const {
  require(out.rows == items_.forest->size() && out.cols == out.rows,
          "the output has the wrong shape");
  fill_distinct(items_, true, out, threads);
  mirror_lower(out.block(0, 0, std::ssize(scales_), std::ssize(scales_)), threads);
  repeat_equal_items(items_, items_, out, threads);
}

template <class T>
void KernelColumns::cross(std::shared_ptr<const Forest> forest, Matrix<T> out, int threads) const {
  require(out.rows == forest->size() && out.cols == items_.forest->size(),
          "the output has the wrong shape");
  const KernelItems rows(std::move(forest), options_, normalize_, threads);
  fill_distinct(rows, false, out, threads);
  repeat_equal_items(rows, items_, out, threads);
}

template void KernelColumns::gram(Matrix<float>, int) const;
template void KernelColumns::gram(Matrix<double>, int) const;
template void KernelColumns::cross(std::shared_ptr<const Forest>, Matrix<float>, int) const;
template void KernelColumns::cross(std::shared_ptr<const Forest>, Matrix<double>, int) const;

std::vector<double> subtree_log_weights(const Forest& forest, const KernelOptions& options) {
  // In logarithms: with a decay above 1 the weights of large subtrees overflow.
  std::vector<double> logs(forest.n_subtrees(), 0.5 * std::log(options.decay));
  const auto is_leaf = [&](Id node) { return forest.children(node).empty(); };
  for (Id node = 0; node < forest.n_subtrees(); ++node)
    for (Id child : forest.children(node))
      if (!is_leaf(child) || options.leaves == Leaves::kNodes) logs[node] += logs[child];
  if (options.leaves == Leaves::kNone)
    for (Id node = 0; node < forest.n_subtrees(); ++node)
      if (is_leaf(node)) logs[node] = -HUGE_VAL;
  return logs;
}

}  // namespace pysom
