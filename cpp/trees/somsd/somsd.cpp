#include "trees/somsd/somsd.hpp"

#include "maps/online.hpp"
#include "maps/sparse_search.hpp"

namespace pysom {
namespace {

class Encoder {
 public:
  Encoder(const NodeInputs& inputs, const InputSpace& space, Index n_features)
      : inputs_(inputs), space_(space), n_features_(n_features) {
    const Index slot_features = n_features - space.label_features.n_columns;
    require(space.label_features.rows() == inputs.forest().labels.size() && slot_features >= 0 &&
                slot_features % 2 == 0,
            "the codebook does not fit the labels");
    for (Id unit = 0; unit < space.grid.size(); ++unit)
      positions_.push_back({space.grid.x(unit) + 1, space.grid.y(unit) + 1});
  }

  // Calls use(feature, value) for the non-zeros of an input; returns its weighted squared norm.
  template <class Use>
  double encode(Id input, const std::vector<Id>& winners, Use use) const {
    const auto& labels = space_.label_features;
    double label_norm = 0, slot_norm = 0;
    const Id label = inputs_.label(input);
    for (Index at = labels.offsets[label]; at < labels.offsets[label + 1]; ++at) {
      use(labels.columns[at], labels.values[at]);
      label_norm += labels.values[at] * labels.values[at];
    }
    Index feature = labels.n_columns;
    for (Id slot : inputs_.slots(input)) {
      if (slot != kNone) {
        const auto [x, y] = positions_[winners[slot]];
        if (feature < n_features_) use(Id(feature), x), use(Id(feature + 1), y);
        slot_norm += x * x + y * y;
      }
      feature += 2;
    }
    return space_.label_weight * label_norm + space_.slot_weight * slot_norm;
  }

  Hash hash(Id input, const std::vector<Id>& winners) const {
    Hash hash = inputs_.label(input);
    for (Id slot : inputs_.slots(input)) hash = combine(hash, unit_in(slot, winners));
    return scramble(hash);
  }

  bool are_equal(Id first, Id second, const std::vector<Id>& winners) const {
    const auto unit = [&](Id slot) { return unit_in(slot, winners); };
    return inputs_.label(first) == inputs_.label(second) &&
           std::ranges::equal(inputs_.slots(first), inputs_.slots(second), {}, unit, unit);
  }

  std::vector<double> metric() const {
    std::vector<double> weights(n_features_, space_.slot_weight);
    std::fill_n(weights.begin(), space_.label_features.n_columns, space_.label_weight);
    return weights;
  }

 private:
  static Id unit_in(Id slot, const std::vector<Id>& winners) {
    return slot == kNone ? kNone : winners[slot];
  }

  const NodeInputs& inputs_;
  const InputSpace& space_;
  Index n_features_;
  std::vector<std::pair<double, double>> positions_;
};

}  // namespace

template <class T>
Assignment assign_inputs(const NodeInputs& inputs, const InputSpace& space,
                         Matrix<const T> codebook, int threads) {
  const Encoder encoder(inputs, space, codebook.cols);
  const SparseSearch<T> search(space.grid, codebook, encoder.metric(), threads);
  Assignment result(inputs.size());
  PerWorker<typename SparseSearch<T>::Query> queries(threads);
  // Different subtrees often win the same units, and so make equal inputs. The first stands for
  // all.
  IdTable seen;
  std::vector<Id> firsts, stand_ins;
  for (Index level = 0; level < inputs.levels().size(); ++level) {
    const std::size_t n_searched = firsts.size();
    stand_ins.clear();
    for (Id input : inputs.levels()[level]) {
      const auto [id, is_new] = seen.insert(encoder.hash(input, result.winners), [&](Id other) {
        return encoder.are_equal(input, firsts[other], result.winners);
      });
      if (is_new) firsts.push_back(input);
      stand_ins.push_back(firsts[id]);
    }
    const auto members = std::span(firsts).subspan(n_searched);
    const Index block = std::clamp<Index>(std::ssize(members) / 16, 8, 128);
    parallel_blocks(std::ssize(members), block, threads, [&](Index begin, Index end, int worker) {
      auto& query = queries[worker];
      for (Id input : members.subspan(begin, end - begin)) {
        query.features.clear();
        query.values.clear();
        encoder.encode(input, result.winners, [&](Id feature, double value) {
          query.features.push_back(feature);
          query.values.push_back(T(value));
        });
        const auto [first, second, squared] = search.nearest(query);
        result.winners[input] = first;
        result.runners_up[input] = second;
        result.distances[input] = std::sqrt(squared);
      }
    });
    const Id* stand_in = stand_ins.data();
    for (Id input : inputs.levels()[level]) {
      result.winners[input] = result.winners[*stand_in];
      result.runners_up[input] = result.runners_up[*stand_in];
      result.distances[input] = result.distances[*stand_in++];
    }
  }
  return result;
}

template Assignment assign_inputs(const NodeInputs&, const InputSpace&, Matrix<const float>, int);
template Assignment assign_inputs(const NodeInputs&, const InputSpace&, Matrix<const double>, int);

void accumulate_inputs(const NodeInputs& inputs, const InputSpace& space,
                       const Assignment& assignment, std::span<const double> weights,
                       Matrix<double> tallies, Matrix<double> sums, int threads) {
  require(assignment.size() == inputs.size(), "each input needs one winner");
  const Encoder encoder(inputs, space, sums.cols);
  accumulate(space.grid, assignment, weights, tallies, sums, threads,
             [&](Id input, double weight, double* sum) {
               encoder.encode(input, assignment.winners,
                              [&](Id feature, double value) { sum[feature] += weight * value; });
             });
}

void train_inputs_online(const NodeInputs& inputs, const InputSpace& space,
                         std::span<const Index> order, const OnlineStage& stage,
                         Matrix<double> codebook) {
  const auto& kernels = simd::kernels<double>();
  const Encoder encoder(inputs, space, codebook.rows);
  const Index units = codebook.cols;
  const auto metric = encoder.metric();
  std::vector<double> norms(units);
  for (Index feature = 0; feature < codebook.rows; ++feature)
    for (Index unit = 0; unit < units; ++unit)
      norms[unit] += metric[feature] * codebook[feature][unit] * codebook[feature][unit];
  OnlineSteps steps(space.grid, stage, norms);
  const auto apply_scales = [&] {
    for (Index feature = 0; feature < codebook.rows; ++feature)
      for (Index unit = 0; unit < units; ++unit) {
        const double value = codebook[feature][unit] * steps.scales()[unit];
        codebook[feature][unit] = std::abs(value) < 1e-100 ? 0 : value;
      }
    steps.reset_scales();
  };
  double total = 0, done = 0;
  for (Index item : order) {
    require(item >= 0 && item < inputs.forest().size(), "an item is out of range");
    inputs.for_each_in(item, [&](Id, double count) { total += count; });
  }
  std::vector<Id> winners(inputs.size()), features;
  std::vector<double> values, coefficients;
  Aligned<double> products(units), gains(units);
  for (Index item : order)
    inputs.for_each_in(item, [&](Id input, double count) {
      features.clear();
      values.clear();
      coefficients.clear();
      const double self = encoder.encode(input, winners, [&](Id feature, double value) {
        features.push_back(feature);
        values.push_back(value);
        coefficients.push_back(metric[feature] * value);
      });
      for (double repeat = 0; repeat < count; ++repeat) {
        checkpoint();
        kernels.combine(nullptr, codebook.data, codebook.stride, features.data(),
                        coefficients.data(), std::ssize(features), products.data(), units);
        winners[input] = steps.step(done++ / total, products.data(), self, gains);
        for (std::size_t k = 0; k < features.size(); ++k)
          kernels.add_to_doubles(values[k], gains.data(), codebook[features[k]], units);
        if (steps.scales_are_small()) apply_scales();
      }
    });
  apply_scales();
}

}  // namespace pysom
