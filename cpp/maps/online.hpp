#pragma once
// The online rule m += a (x - m), for prototypes too long to touch whole at each step.
// Prototype u is scale[u] times a stored vector, so a step only adds a multiple of x to that
// vector, and squared norms follow from the products x.m that the winner search needed anyway.

#include <limits>

#include "common/aligned.hpp"
#include "common/simd.hpp"
#include "maps/grid.hpp"

namespace pysom {

class OnlineSteps {
 public:
  OnlineSteps(const Grid& grid, const OnlineStage& stage, std::span<const double> squared_norms)
      : grid_(grid),
        stage_(stage),
        norms_(squared_norms.begin(), squared_norms.end()),
        scales_(grid.size(), 1.0),
        scores_(round_up(grid.size(), simd::kPad), std::numeric_limits<double>::infinity()) {
    require(std::ssize(squared_norms) == grid.size(), "each unit needs one norm");
    require(stage.first_rate > 0 && stage.first_rate <= 0.99 && stage.last_rate > 0 &&
                stage.last_rate <= 0.99 && stage.first_radius > 0 && stage.last_radius > 0,
            "rates must lie in (0, 0.99] and radii be positive");
  }

  // `products` are those of x with the stored vectors, and `self` is x.x. Sets gains[u] to the
  // multiple of x to add to stored vector u. Returns the winner.
  Id step(double progress, const double* products, double self, std::span<double> gains) {
    const Index units = grid_.size();
    for (Index u = 0; u < units; ++u) scores_[u] = norms_[u] - 2 * scales_[u] * products[u];
    const Id winner = simd::kernels<double>().top_two(scores_.data(), std::ssize(scores_)).first;
    const double rate = stage_.rate(progress);
    grid_.neighbourhood(winner, stage_.radius(progress), rate, gains);
    for (Index u = 0; u < units; ++u) {
      const double gain = gains[u], kept = 1 - gain;
      norms_[u] =
          kept * (kept * norms_[u] + 2 * gain * scales_[u] * products[u]) + gain * gain * self;
      scales_[u] *= kept;
      gains[u] = gain / scales_[u];
    }
    least_scale_ *= 1 - rate;
    return winner;
  }

  // When true, the caller multiplies scales() into its vectors and calls reset_scales().
  bool scales_are_small() const { return least_scale_ < 1e-40; }
  std::span<const double> scales() const { return scales_; }
  void reset_scales() {
    scales_.assign(scales_.size(), 1.0);
    least_scale_ = 1;
  }

 private:
  Grid grid_;
  OnlineStage stage_;
  std::vector<double> norms_, scales_;
  Aligned<double> scores_;
  double least_scale_ = 1;
};

}  // namespace pysom
