#include "trees/kernels/kernels.hpp"

#include <optional>

#include "common/dense.hpp"
#include "trees/forest/joining.hpp"
#include "trees/kernels/log_number.hpp"

namespace pysom {
namespace {

KernelIndex index_of(const KernelItems& items, std::span<const Index> chosen, KernelKind kind,
                     std::vector<Id>& marks) {
  marks.resize(items.forest->n_subtrees(), kNone);
  return {SubtreeIndex(*items.forest, items.keys, chosen, marks), kind, *items.words};
}

KernelIndex index_of(const KernelItems& items, KernelKind kind) {
  std::vector<Id> marks;
  return index_of(items, items.distinct, kind, marks);
}

// One thread's scratch space. The slow, overflow-proof row is made only if it is needed.
class Worker {
 public:
  Worker(const KernelOptions& options, const KernelItems& items)
      : options_(options),
        items_(items),
        similarities_(*items.forest, items.keys, *items.words),
        plain_(options, *items.forest, items.keys, *items.words, similarities_) {}

  KernelRow<double>& plain() { return plain_; }
  KernelRow<LogNumber>& logarithmic() {
    if (!logarithmic_)
      logarithmic_.emplace(options_, *items_.forest, items_.keys, *items_.words, similarities_);
    return *logarithmic_;
  }

  void expect(Index first_position, Index end_position) {
    coming_.assign(items_.distinct.rend() - end_position, items_.distinct.rend() - first_position);
    similarities_.expect(coming_);
  }

  double log_self(Index item) {
    const KernelIndex own = index_of(items_, {&item, 1}, options_.kind, marks_);
    similarities_.expect({});
    const double self = plain_.compute(item, own, 1)[0];
    return std::isfinite(self) ? std::log(self) : logarithmic().compute(item, own, 1)[0].log;
  }

 private:
  const KernelOptions& options_;
  const KernelItems& items_;
  WordSimilarities similarities_;
  KernelRow<double> plain_;
  std::optional<KernelRow<LogNumber>> logarithmic_;
  std::vector<Id> marks_;
  std::vector<Index> coming_;
};

// Calls use(position, worker) for each distinct item, the last first: later rows are longer.
template <class Use>
void for_each_distinct(const KernelOptions& options, const KernelItems& items, Index block,
                       int threads, Use use) {
  const Index n = std::ssize(items.distinct);
  PerWorker<std::optional<Worker>> workers(threads);
  parallel_blocks(n, std::clamp<Index>(n / 32, 1, block), threads,
                  [&](Index begin, Index end, int worker) {
                    if (!workers[worker]) workers[worker].emplace(options, items);
                    workers[worker]->expect(n - end, n - begin);
                    for (Index at = begin; at < end; ++at) use(n - 1 - at, *workers[worker]);
                  });
}

std::vector<MatchKey> keys_of(const KernelInput& input, KernelKind kind) {
  std::vector<MatchKey> keys = match_keys(*input.forest, kind);
  const Words& words = *input.words;
  if (words.node_words.empty()) return keys;
  require(kind == KernelKind::kPartialTree, "only the partial-tree kernel compares words");
  require(words.node_words.size() == keys.size(), "the words are those of another Forest");
  for (Id node = 0; node < std::ssize(keys); ++node)
    if (const Id word = words.word_of(node); word != kNone) keys[node] = {words.classes[word], -1};
  return keys;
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

KernelItems::KernelItems(KernelInput input, const KernelOptions& options, bool normalize,
                         int threads)
    : KernelInput(std::move(input)),
      keys(keys_of(*this, options.kind)),
      positions(first_equal_items(*forest)) {
  for (Index item = 0; item < forest->size(); ++item) {
    const Index first = positions[item];
    positions[item] = first == item ? std::ssize(distinct) : positions[first];
    if (first == item) distinct.push_back(item);
  }
  for (Index item : distinct) log_scales.push_back(is_empty_tree(*forest, item) ? -HUGE_VAL : 0);
  if (!normalize) return;
  for_each_distinct(options, *this, 64, threads, [&](Index at, Worker& worker) {
    // A tree with no fragments has K(x, x) = 0, and its normalised values are taken as 0.
    const double log_self = worker.log_self(distinct[at]);
    log_scales[at] += std::isinf(log_self) ? log_self : -0.5 * log_self;
  });
}

KernelColumns::KernelColumns(KernelInput input, const KernelOptions& options, bool normalize,
                             int threads)
    : options_(options),
      normalize_(normalize),
      items_(std::move(input), options, normalize, threads),
      index_(index_of(items_, options.kind)) {
  for (double log : items_.log_scales) scales_.push_back(std::exp(log));
}

template <class T>
void KernelColumns::fill_distinct(const KernelItems& rows, bool lower_only, Matrix<T> out,
                                  int threads) const {
  // Longer blocks let more words share one matrix product.
  const Index block = rows.words->size > 0 ? 128 : 16;
  for_each_distinct(options_, rows, block, threads, [&](Index i, Worker& worker) {
    const Index n = lower_only ? i + 1 : std::ssize(scales_);
    const double own_log = rows.log_scales[i], own = std::exp(own_log);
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
        const double value = std::exp(logs[j].log + own_log + items_.log_scales[j]);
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
void KernelColumns::cross(KernelInput input, Matrix<T> out, int threads) const {
  require(out.rows == input.forest->size() && out.cols == items_.forest->size(),
          "the output has the wrong shape");
  require(input.words->size == items_.words->size, "the word vectors differ in size");
  const KernelItems rows(std::move(input), options_, normalize_, threads);
  fill_distinct(rows, false, out, threads);
  repeat_equal_items(rows, items_, out, threads);
}

template void KernelColumns::gram(Matrix<float>, int) const;
template void KernelColumns::gram(Matrix<double>, int) const;
template void KernelColumns::cross(KernelInput, Matrix<float>, int) const;
template void KernelColumns::cross(KernelInput, Matrix<double>, int) const;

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
