#include "trees/classify/svm.hpp"

#include <cmath>
#include <utility>

#include "common/hash.hpp"
#include "common/parallel.hpp"
#include "common/simd.hpp"

namespace pysom {
namespace {

constexpr Index kMaxPasses = 5000, kPlainPasses = 4;

// The decision function of one machine, without its intercept, as its duals change.
class LinearScores {
 public:
  explicit LinearScores(const SparseView<float>& features) : x_(features), w_(features.n_columns) {}

  static double self(const SparseView<float>& x, Index row) {
    const float* values = x.values.data() + x.offsets[row];
    return simd::kernels<float>().dot(values, values, x.offsets[row + 1] - x.offsets[row]);
  }
  double at(Index row, Index coming) const {
    return dot(row, coming, [](Id, float) {});
  }
  // Returns the row's score before the change.
  double add(Index row, double amount, Index coming) {
    const auto factor = float(amount);
    return dot(row, coming, [&](Id column, float x) { w_[column] += factor * x; });
  }

 private:
  // Calls then(column, value) after each term. Rows come in random order and a large problem does
  // not fit the cache, so it also fetches the row that is `coming`.
  template <class Then>
  double dot(Index row, Index coming, Then then) const {
    const float* values = x_.values.data();
    const Id* columns = x_.columns.data();
    float sums[4] = {};
    const auto term = [&](int lane, Id column, float x) {
      sums[lane] += x * w_[column];
      then(column, x);
    };
    Index k = x_.offsets[row], ahead = x_.offsets[coming];
    const Index end = x_.offsets[row + 1], last = x_.offsets[coming + 1];
    for (; k + 16 <= end; k += 16, ahead = std::min(ahead + 16, last)) {
      __builtin_prefetch(values + ahead);
      __builtin_prefetch(columns + ahead);
#pragma GCC unroll 16
      for (int j = 0; j < 16; ++j) term(j % 4, columns[k + j], values[k + j]);
    }
    for (; k < end; ++k) term(0, columns[k], values[k]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  SparseView<float> x_;
  std::vector<float> w_;
};

class GramScores {
 public:
  explicit GramScores(Matrix<const float> gram) : gram_(gram), scores_(gram.rows) {}

  static double self(Matrix<const float> gram, Index row) { return gram[row][row]; }
  double at(Index row, Index) const { return scores_[row]; }
  double add(Index row, double amount, Index) {
    const double before = scores_[row];
    simd::kernels<float>().add_to_doubles(amount, gram_[row], scores_.data(), gram_.cols);
    return before;
  }

 private:
  Matrix<const float> gram_;
  std::vector<double> scores_;
};

struct Row {
  Id index;
  double self;                // x.x + 1
  double positive, negative;  // 2 C times the row's weight on either side
  double dual;
  double offset = 0;                // a fixed part of its score
  double previous = 0, pushed = 0;  // the dual before and after the last push ahead

  // The best dual when the other rows give this one the score `rest`. It solves
  // dual = positive (1 - f)+ - negative (1 + f)+, where f = rest + dual self.
  double best_dual(double rest) const {
    const double both =
        (positive * (1 - rest) - negative * (1 + rest)) / (1 + (positive + negative) * self);
    const double score = rest + both * self;
    if (score > 1) return -negative * (1 + rest) / (1 + negative * self);
    if (score < -1) return positive * (1 - rest) / (1 + positive * self);
    return both;
  }

  // The row's own term of the dual objective: the conjugate of its loss.
  double penalty() const {
    double f = (positive - negative - dual) / (positive + negative);
    if (f > 1 && negative > 0) f = -1 - dual / negative;
    if (f < -1 && positive > 0) f = 1 - dual / positive;
    const double under = std::max(0.0, 1 - f), over = std::max(0.0, 1 + f);
    return -dual * f - (positive * under * under + negative * over * over) / 2;
  }
};

template <class Scores>
class Machine {
 public:
  Machine(Scores scores, std::vector<Row> rows)
      : scores_(std::move(scores)), rows_(std::move(rows)) {
    for (Row& row : rows_)
      if (row.dual != 0) move(row, std::exchange(row.dual, 0), row.index);
  }

  // Rows outside the margin are set aside until the rest has nearly converged.
  bool solve(double tolerance) {
    for (Index passes = 0; passes < kMaxPasses;) {
      Index active = std::ssize(rows_);
      double worst = pass(active, tolerance);
      if (worst <= tolerance) return true;
      const double goal = std::max(0.7 * tolerance, 0.1 * worst);
      double least = objective_;
      for (Index run = -kPlainPasses; ++passes < kMaxPasses && worst > goal; ++run) {
        if (run >= 0 && !push_ahead(active, run)) run = 0;
        worst = pass(active, tolerance);
        // Momentum alone can diverge, so it waits until plain passes have made up any loss.
        if (objective_ > least) run = std::min<Index>(run, -1);
        least = std::min(least, objective_);
      }
    }
    return false;
  }

  double score(Index row, Index coming) const { return scores_.at(row, coming) + intercept_; }
  const std::vector<Row>& rows() const { return rows_; }

 private:
  void move(Row& row, double dual, Index coming) {
    const double change = dual - row.dual, old_penalty = row.penalty();
    const double old_score = scores_.add(row.index, change, coming) + intercept_ + row.offset;
    row.dual = dual;
    intercept_ += change;
    objective_ += change * (old_score + change * row.self / 2) + row.penalty() - old_penalty;
  }

  // Nesterov's momentum between passes. Near-equal rows of different classes have huge opposed
  // duals, which plain passes approach by a constant step. Returns false, and only takes note,
  // if the last pass turned against the momentum (O'Donoghue and Candes 2015).
  bool push_ahead(Index active, Index run) {
    const auto rows = std::span(rows_).first(active);
    double turn = 0;
    for (const Row& row : rows) turn += (row.pushed - row.dual) * (row.dual - row.previous);
    const bool goes_on = run > 0 && turn <= 0;
    const double momentum = goes_on ? run / (run + 3.0) : 0;
    for (Index i = 0; i < active; ++i) {
      Row& row = rows[i];
      row.pushed = row.dual + momentum * (row.dual - row.previous);
      if (row.pushed > 0 ? row.positive == 0 : row.negative == 0) row.pushed = 0;
      row.previous = row.dual;
      if (row.pushed != row.dual) move(row, row.pushed, rows[std::min(i + 2, active - 1)].index);
    }
    return goes_on;
  }

  // One pass over the first `active` rows in random order. Returns the largest projected gradient.
  double pass(Index& active, double tolerance) {
    for (Index i = active; i > 1; --i) std::swap(rows_[i - 1], rows_[scramble(++draws_) % Hash(i)]);
    double worst = 0;
    for (Index i = active; i-- > 0;) {
      if (i % 1024 == 0) checkpoint();
      Row& row = rows_[i];
      const Index coming = rows_[std::max<Index>(i - 2, 0)].index;
      const double now = score(row.index, coming) + row.offset;
      const double best = row.best_dual(now - row.dual * row.self), change = best - row.dual;
      const double gradient = std::abs(change) * (row.self + 1 / (row.positive + row.negative));
      worst = std::max(worst, gradient);
      if (gradient > 0.1 * tolerance || (change != 0 && best == 0)) {
        move(row, best, rows_[std::max<Index>(i - 3, 0)].index);
      } else if (row.dual == 0 && std::abs(now) > 1 + 0.2 * last_worst_) {
        std::swap(row, rows_[--active]);
      }
    }
    return last_worst_ = worst;
  }

  Scores scores_;
  std::vector<Row> rows_;
  double objective_ = 0;  // of the dual problem, to be minimised
  double intercept_ = 0, last_worst_ = 0;
  Hash draws_ = 0;
};

template <class Scores, class Data>
SvmSolution solve_all(const Data& data, Index n_rows, const SvmProblem& problem, int threads) {
  const auto& weights = problem.class_weights;
  const auto& start = problem.start;
  const Index machines = std::ssize(problem.targets), scored = std::ssize(problem.scored_rows);
  require(weights.rows() == n_rows && start.rows() == machines && start.n_columns == n_rows,
          "the parts of the SVM problem disagree in shape");
  require(problem.offsets.empty() || std::ssize(problem.offsets) == n_rows * machines,
          "each row needs an offset for each machine");
  require_ids(problem.scored_rows, n_rows, "a scored row is out of range");
  std::vector<double> selves(n_rows);
  parallel_blocks(n_rows, 1024, threads, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) selves[row] = Scores::self(data, row) + 1;
  });

  SvmSolution solution;
  solution.scores.resize(machines * scored);
  std::vector<std::vector<std::pair<Id, double>>> supports(machines);
  std::vector<char> converged(machines);
  parallel_for(machines, threads, [&](Index m, int) {
    std::vector<double> duals(n_rows);
    for (Index at = start.offsets[m]; at < start.offsets[m + 1]; ++at)
      duals[start.columns[at]] = start.values[at];
    const auto offset = [&](Index row) {
      return problem.offsets.empty() ? 0 : problem.offsets[row * machines + m];
    };
    std::vector<Row> rows;
    for (Id index = 0; index < n_rows; ++index) {
      Row row{index, selves[index], 0, 0, duals[index], offset(index)};
      for (Index at = weights.offsets[index]; at < weights.offsets[index + 1]; ++at)
        (weights.columns[at] == problem.targets[m] ? row.positive : row.negative) +=
            2 * problem.cost * weights.values[at];
      if (row.positive + row.negative > 0) rows.push_back(row);
    }
    Machine machine(Scores(data), std::move(rows));
    converged[m] = machine.solve(problem.tolerance);
    for (Index i = 0; i < scored; ++i)
      solution.scores[m * scored + i] =
          machine.score(problem.scored_rows[i], problem.scored_rows[std::min(i + 2, scored - 1)]) +
          offset(problem.scored_rows[i]);
    for (const Row& row : machine.rows())
      if (row.dual != 0) supports[m].emplace_back(row.index, row.dual);
    std::ranges::sort(supports[m]);
  });
  solution.duals.n_columns = n_rows;
  for (Index m = 0; m < machines; ++m) {
    for (const auto& [row, dual] : supports[m]) solution.duals.push(row, dual);
    solution.duals.end_row();
    solution.converged &= bool(converged[m]);
  }
  return solution;
}

}  // namespace

SvmSolution solve_svm(const SparseView<float>& features, const SvmProblem& problem, int threads) {
  return solve_all<LinearScores>(features, features.rows(), problem, threads);
}

SvmSolution solve_svm(Matrix<const float> gram, const SvmProblem& problem, int threads) {
  require(gram.rows == gram.cols, "the Gram matrix is not square");
  return solve_all<GramScores>(gram, gram.rows, problem, threads);
}

}  // namespace pysom
