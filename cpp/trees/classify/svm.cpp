#include "trees/classify/svm.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "common/hash.hpp"
#include "common/parallel.hpp"
#include "trees/classify/decisions.hpp"

namespace pysom {
namespace {

constexpr Index kMaxPasses = 5000, kPlainPasses = 4;

// One row in one machine.
struct Dual {
  double positive = 0, negative = 0;  // 2 C times the row's weight on either side
  double value = 0;
  double offset = 0;                // a fixed part of the row's score
  double previous = 0, pushed = 0;  // the value before and after the last push ahead

  // The best value when the other rows give this one the score `rest`. It solves
  // value = positive (1 - f)+ - negative (1 + f)+, where f = rest + value self.
  double best(double rest, double self) const {
    const double both =
        (positive * (1 - rest) - negative * (1 + rest)) / (1 + (positive + negative) * self);
    const double score = rest + both * self;
    if (score > 1) return -negative * (1 + rest) / (1 + negative * self);
    if (score < -1) return positive * (1 - rest) / (1 + positive * self);
    return both;
  }

  // How far the row lies outside the margin, if it has no say in this machine; else 0 or less.
  double slack(double score) const {
    if (value != 0 || (positive > 0 && negative > 0)) return 0;
    return (positive > 0 ? score : -score) - 1;
  }

  // The row's own term of the dual objective: the conjugate of its loss.
  double penalty() const {
    if (positive == 0) return value * (1 + value / (2 * negative));
    double f = (positive - negative - value) / (positive + negative);
    if (f > 1 && negative > 0) f = -1 - value / negative;
    if (f < -1) f = 1 - value / positive;
    const double under = std::max(0.0, 1 - f), over = std::max(0.0, 1 + f);
    return -value * f - (positive * under * under + negative * over * over) / 2;
  }
};

// Machines that are solved together, as one problem: a row is visited while any of them needs it.
template <class Decisions>
class Group {
 public:
  static constexpr int kLanes = Decisions::kLanes;
  using Values = typename Decisions::Values;

  struct Row {
    Id index;
    double self;  // x.x, and the intercept's share
    std::array<Dual, kLanes> duals;
  };

  // Only the first `machines` lanes are in use.
  Group(Decisions decisions, std::vector<Row> rows, int machines, double bias)
      : decisions_(std::move(decisions)),
        rows_(std::move(rows)),
        order_(rows_.size()),
        machines_(machines),
        bias_(bias) {
    std::iota(order_.begin(), order_.end(), 0);
    for (Row& row : rows_) {
      if (row.index % 1024 == 0) checkpoint();
      Values start{};
      for (int m = 0; m < machines_; ++m) start[m] = std::exchange(row.duals[m].value, 0);
      move(row, start, row.index);
    }
  }

  // Rows outside the margins are set aside until the rest has nearly converged.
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

  Values scores(Index row, Index coming) { return with_intercepts(decisions_.at(row, coming)); }
  const std::vector<Row>& rows() const { return rows_; }

 private:
  // `known` is the row's scores, if they are at hand.
  void move(Row& row, const Values& values, Index coming, const Values* known = nullptr) {
    Values changes{};
    for (int m = 0; m < machines_; ++m) changes[m] = values[m] - row.duals[m].value;
    if (changes == Values{}) return;
    if (known) decisions_.add(row.index, changes, coming);
    const Values before =
        known ? *known : with_intercepts(decisions_.add_after_scoring(row.index, changes, coming));
    for (int m = 0; m < machines_; ++m) {
      if (changes[m] == 0) continue;
      Dual& dual = row.duals[m];
      const double score = before[m] + dual.offset, old_penalty = dual.penalty();
      dual.value = values[m];
      intercepts_[m] += bias_ * changes[m];
      objective_ += changes[m] * (score + changes[m] * row.self / 2) + dual.penalty() - old_penalty;
    }
  }

  // Nesterov's momentum between passes. Near-equal rows of different classes have huge opposed
  // duals, which plain passes approach by a constant step. Returns false, and only takes note,
  // if the last pass turned against the momentum (O'Donoghue and Candes 2015).
  bool push_ahead(Index active, Index run) {
    double turn = 0;
    for (Index i = 0; i < active; ++i)
      for (const Dual& dual : at(i).duals)
        turn += (dual.pushed - dual.value) * (dual.value - dual.previous);
    const bool goes_on = run > 0 && turn <= 0;
    const double momentum = goes_on ? run / (run + 3.0) : 0;
    for (Index i = 0; i < active; ++i) {
      Values values{};
      for (int m = 0; m < machines_; ++m) {
        Dual& dual = at(i).duals[m];
        dual.pushed = dual.value + momentum * (dual.value - dual.previous);
        if (dual.pushed > 0 ? dual.positive == 0 : dual.negative == 0) dual.pushed = 0;
        dual.previous = dual.value;
        values[m] = dual.pushed;
      }
      move(at(i), values, at(std::min(i + 2, active - 1)).index);
    }
    return goes_on;
  }

  // One pass over the first `active` rows in random order. Returns the largest projected gradient.
  double pass(Index& active, double tolerance) {
    for (Index i = active; i > 1; --i)
      std::swap(order_[i - 1], order_[scramble(++draws_) % Hash(i)]);
    double worst = 0;
    for (Index i = active; i-- > 0;) {
      if (i % 1024 == 0) checkpoint();
      Row& row = at(i);
      const Values now = scores(row.index, at(std::max<Index>(i - 2, 0)).index);
      Values best{};
      bool moves = false, is_far_outside = true;
      for (int m = 0; m < machines_; ++m) {
        const Dual& dual = row.duals[m];
        const double score = now[m] + dual.offset, slack = dual.slack(score);
        is_far_outside &= slack > 0.2 * last_worst_;
        if (slack > 0) continue;
        best[m] = dual.best(score - dual.value * row.self, row.self);
        const double change = best[m] - dual.value;
        const double gradient = std::abs(change) * (row.self + 1 / (dual.positive + dual.negative));
        worst = std::max(worst, gradient);
        moves |= gradient > 0.1 * tolerance || (change != 0 && best[m] == 0);
      }
      if (moves) move(row, best, at(std::max<Index>(i - 3, 0)).index, &now);
      if (is_far_outside) std::swap(order_[i], order_[--active]);
    }
    return last_worst_ = worst;
  }

  Values with_intercepts(Values scores) const {
    for (int m = 0; m < machines_; ++m) scores[m] += intercepts_[m];
    return scores;
  }
  Row& at(Index place) { return rows_[order_[place]]; }

  Decisions decisions_;
  std::vector<Row> rows_;
  std::vector<Id> order_;  // of rows_, the active ones first
  const int machines_;
  const double bias_;
  Values intercepts_{};
  double objective_ = 0;  // of the dual problem, to be minimised
  double last_worst_ = 0;
  Hash draws_ = 0;
};

double offset_of(const SvmProblem& problem, Index row, Index machine) {
  return problem.offsets.empty() ? 0 : problem.offsets[row * problem.targets.size() + machine];
}

// The rows that have a weight, as the machines from `first` on see them.
template <class Row>
std::vector<Row> rows_for(const SvmProblem& problem, std::span<const double> selves, Index first,
                          int machines) {
  const auto &weights = problem.class_weights, &start = problem.start;
  std::vector<Row> rows(selves.size());
  for (int m = 0; m < machines; ++m) {
    for (Index at = start.offsets[first + m]; at < start.offsets[first + m + 1]; ++at)
      rows[start.columns[at]].duals[m].value = start.values[at];
  }
  for (Id index = 0; index < std::ssize(rows); ++index) {
    rows[index].index = index;
    rows[index].self = selves[index];
    for (int m = 0; m < machines; ++m) {
      Dual& dual = rows[index].duals[m];
      dual.offset = offset_of(problem, index, first + m);
      for (Index at = weights.offsets[index]; at < weights.offsets[index + 1]; ++at)
        (weights.columns[at] == problem.targets[first + m] ? dual.positive : dual.negative) +=
            2 * problem.cost * weights.values[at];
    }
  }
  std::erase_if(
      rows, [](const Row& row) { return !(row.duals[0].positive + row.duals[0].negative > 0); });
  return rows;
}

template <class Decisions, class Data>
SvmSolution solve_all(const Data& data, Index n_rows, const SvmProblem& problem, int threads) {
  const Index machines = std::ssize(problem.targets), scored = std::ssize(problem.scored_rows);
  require(problem.class_weights.rows() == n_rows && problem.start.rows() == machines &&
              problem.start.n_columns == n_rows &&
              (problem.offsets.empty() || std::ssize(problem.offsets) == n_rows * machines),
          "the parts of the SVM problem disagree in shape");
  require_ids(problem.scored_rows, n_rows, "a scored row is out of range");
  std::vector<double> selves(n_rows);
  parallel_blocks(n_rows, 1024, threads, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row)
      selves[row] = Decisions::self(data, row) + problem.bias;
  });

  SvmSolution solution;
  solution.scores.resize(machines * scored);
  std::vector<std::vector<std::pair<Id, double>>> supports(machines);
  std::vector<char> converged(machines, true);
  parallel_blocks(machines, Decisions::kLanes, threads, [&](Index first, Index end, int) {
    using Row = typename Group<Decisions>::Row;
    const auto size = int(end - first);
    Group group(Decisions(data), rows_for<Row>(problem, selves, first, size), size, problem.bias);
    converged[first] = group.solve(problem.tolerance);
    for (Index i = 0; i < scored; ++i) {
      const Id row = problem.scored_rows[i];
      const auto scores = group.scores(row, problem.scored_rows[std::min(i + 2, scored - 1)]);
      for (int m = 0; m < size; ++m)
        solution.scores[(first + m) * scored + i] = scores[m] + offset_of(problem, row, first + m);
    }
    for (const Row& row : group.rows())
      for (int m = 0; m < size; ++m)
        if (row.duals[m].value != 0)
          supports[first + m].emplace_back(row.index, row.duals[m].value);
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
  const Index rows = features.rows(), machines = std::ssize(problem.targets);
  if (machines == 1) return solve_all<LinearDecisions<1>>(features, rows, problem, threads);
  if (machines <= 4) return solve_all<LinearDecisions<4>>(features, rows, problem, threads);
  return solve_all<LinearDecisions<8>>(features, rows, problem, threads);
}

SvmSolution solve_svm(Matrix<const float> gram, const SvmProblem& problem, int threads) {
  require(gram.rows == gram.cols, "the Gram matrix is not square");
  return solve_all<GramDecisions>(gram, gram.rows, problem, threads);
}

}  // namespace pysom
