#pragma once
// Units are numbered row by row. Neighbours are 1 apart: on a hexagonal grid odd rows are moved
// half a unit to the right and rows are sqrt(3)/2 apart. On a toroidal grid opposite edges meet,
// and a distance is taken the shorter way round.

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "common/views.hpp"

namespace pysom {

struct Grid {
  Id rows, cols;
  bool hexagonal, toroidal;

  Grid(Id rows, Id cols, bool hexagonal, bool toroidal = false)
      : rows(rows), cols(cols), hexagonal(hexagonal), toroidal(toroidal) {
    require(rows > 0 && cols > 0 && Index(rows) * cols < (1 << 30), "the map's shape is invalid");
    require(!(toroidal && hexagonal && rows > 1 && rows % 2), "hexagonal rows wrap only in pairs");
  }

  Index size() const { return Index(rows) * cols; }
  double row_height() const { return hexagonal ? std::sqrt(0.75) : 1.0; }
  double row_shift(Id row) const { return hexagonal && row % 2 ? 0.5 : 0.0; }
  double x(Id unit) const { return unit % cols + row_shift(unit / cols); }
  double y(Id unit) const { return unit / cols * row_height(); }

  // The distance along each axis, given a difference of x or of rows.
  double across(double dx) const { return shorter(std::abs(dx), cols); }
  double down(Id row_difference) const {
    return shorter(std::abs(row_difference), rows) * row_height();
  }
  template <class Length>
  Length shorter(Length length, Id period) const {
    return toroidal ? std::min(length, period - length) : length;
  }
  double distance(Id a, Id b) const {
    return std::hypot(across(x(a) - x(b)), down(a / cols - b / cols));
  }

  // Where a unit is, in whole numbers. Hot loops keep these, to spare the divisions.
  struct Place {
    Id row, twice_x;
  };
  Place place(Id unit) const { return {unit / cols, Id(2 * x(unit))}; }

  // Whether b is a or one of its 8 (rectangular) or 6 (hexagonal) neighbours.
  bool are_adjacent(Place a, Place b) const {
    const Id rows_apart = shorter(std::abs(a.row - b.row), rows);
    const Id halves_apart = shorter(std::abs(a.twice_x - b.twice_x), 2 * cols);
    return (rows_apart <= 1) & (halves_apart <= 2);
  }
  bool touches(Id a, Id b) const { return are_adjacent(place(a), place(b)); }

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
