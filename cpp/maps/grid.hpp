#pragma once
// Units are numbered row by row. Neighbours are 1 apart: on a hexagonal grid odd rows are moved
// half a unit to the right and rows are sqrt(3)/2 apart.

#include <cmath>
#include <cstdlib>

#include "common/views.hpp"

namespace pysom {

struct Grid {
  Id rows, cols;
  bool hexagonal;

  Grid(Id rows, Id cols, bool hexagonal) : rows(rows), cols(cols), hexagonal(hexagonal) {
    require(rows > 0 && cols > 0 && Index(rows) * cols < (1 << 30), "the map's shape is invalid");
  }

  Index size() const { return Index(rows) * cols; }
  double row_height() const { return hexagonal ? std::sqrt(0.75) : 1.0; }
  double row_shift(Id row) const { return hexagonal && row % 2 ? 0.5 : 0.0; }
  double x(Id unit) const { return unit % cols + row_shift(unit / cols); }
  double y(Id unit) const { return unit / cols * row_height(); }

  // Whether b is a or one of its 8 (rectangular) or 6 (hexagonal) neighbours.
  bool touches(Id a, Id b) const {
    return std::abs(a / cols - b / cols) <= 1 && std::abs(x(a) - x(b)) <= 1;
  }

  // out[u] = height exp(-distance(u, winner)^2 / (2 radius^2))
  void neighbourhood(Id winner, double radius, double height, std::span<double> out) const;
};

// One axis's factor of the neighbourhood. It is cut to 0 past 9 radii, where it is below 3e-18,
// so that products of factors stay clear of subnormal numbers.
inline double gaussian(double offset, double radius) {
  const double z = offset / radius;
  return std::abs(z) > 9 ? 0.0 : std::exp(-0.5 * z * z);
}

// How the radius and the learning rate fall, geometrically, during one online epoch.
struct OnlineStage {
  double first_radius, last_radius, first_rate, last_rate;

  double radius(double progress) const {
    return first_radius * std::pow(last_radius / first_radius, progress);
  }
  double rate(double progress) const {
    return first_rate * std::pow(last_rate / first_rate, progress);
  }
};

}  // namespace pysom
