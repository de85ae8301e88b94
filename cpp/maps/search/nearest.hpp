#pragma once
// What the winner searches for vectors share. Whatever bounds a search uses to pass units over, it
// decides by sums of squared differences, which do not cancel. Ties go to the lower unit.

#include <cmath>
#include <limits>
#include <numeric>

#include "common/simd.hpp"
#include "maps/assignment.hpp"
#include "maps/search/kernels.hpp"

namespace pysom {

// Below this, a sum of squares may have lost terms to underflow.
template <class T>
constexpr T kLeastSquare = T(sizeof(T) == 4 ? 1e-30 : 1e-290);

// Beyond this squared norm, a float product could overflow.
constexpr float kLargestNorm = 1e36f;

// In double, |x|^2 - 2 x.m + |m|^2 is trusted while it keeps this share of its terms: nine digits.
constexpr double kTrustedShare = 1e-6;

template <class T>
void prefetch(const T* row, Index length) {
  for (Index j = 0; j < length; j += 64 / sizeof(T)) __builtin_prefetch(row + j);
}

// The power of two that brings typical values near 1, if their squares could leave float's range.
template <class T>
T safe_scale(std::vector<T> magnitudes) {
  std::erase_if(magnitudes, [](T value) { return !std::isnormal(value); });
  if (magnitudes.empty()) return 1;
  const auto middle = magnitudes.begin() + magnitudes.size() / 2;
  std::ranges::nth_element(magnitudes, middle);
  return *middle > 1e6 || *middle < 1e-6 ? std::ldexp(T(1), -std::ilogb(*middle)) : 1;
}

// Distances from items to prototypes, over the cells of the item that are not NaN.
template <class T>
class Ruler {
 public:
  Ruler(Index length, bool has_gaps)
      : length_(length),
        has_gaps_(has_gaps),
        squared_(has_gaps ? simd::search_kernels<T>().squared_distance_present
                          : simd::kernels<T>().squared_distance) {}

  double distance(const T* item, const T* prototype) const {
    const T squared = squared_(item, prototype, length_);
    if (std::isfinite(squared) && squared > kLeastSquare<T>) return std::sqrt(double(squared));
    // The square left T's range, or the points coincide.
    double total = 0;
    for (Index j = 0; j < length_; ++j)
      if (item[j] != prototype[j] && !std::isnan(item[j]))
        total = std::hypot(total, double(item[j]) - prototype[j]);
    return total;
  }

  // What makes the item's distances comparable with those of items that have every cell.
  double gap_factor(const T* item) const {
    if (!has_gaps_) return 1;
    const double present = simd::search_kernels<T>().count_present(item, length_);
    return std::sqrt(length_ / std::max(present, 1.0));
  }

 private:
  Index length_;
  bool has_gaps_;
  T (*squared_)(const T*, const T*, Index);
};

struct NearestTwo {
  Id first = 0, second = 0;
  double least = HUGE_VAL, next = HUGE_VAL;

  void offer(Id unit, double distance) {
    if (distance < least || (distance == least && unit < first)) {
      *this = {unit, first, distance, least};
    } else if (distance < next || (distance == next && unit < second)) {
      second = unit;
      next = distance;
    }
  }

  void write(Assignment& result, Index item, double factor) const {
    result.winners[item] = first;
    result.runners_up[item] = second;
    result.distances[item] = least * factor;
  }
};

template <class T>
NearestTwo compare_with_all(const Ruler<T>& ruler, const T* item, Matrix<const T> codebook) {
  checkpoint();
  NearestTwo best;
  for (Id unit = 0; unit < codebook.rows; ++unit)
    best.offer(unit, ruler.distance(item, codebook[unit]));
  return best;
}

// Hints are the winners under a similar codebook, or empty. They affect only the speed.
template <class T>
void check_search(Matrix<const T> items, Matrix<const T> codebook, std::span<const Id> hints) {
  require(items.cols == codebook.cols && items.cols > 0 && codebook.rows > 0,
          "items and prototypes differ in length");
  require(hints.empty() || std::ssize(hints) == items.rows, "each item needs one hint");
  require_ids(hints, codebook.rows, "a hint is not on the map");
}

}  // namespace pysom
