#include "maps/communities/positions.hpp"

#include <cmath>
#include <numbers>

#include "common/parallel.hpp"

namespace pysom {
namespace {

constexpr double kWidestDisc = 0.42;  // discs of neighbouring units stay apart
constexpr Index kLargestRing = 7;     // so few vertices look best on a circle
constexpr int kDirections = 64;

// Rises with the angle of (x, y), from 0 to kDirections - 1; far quicker than atan2.
Id direction_of(double x, double y) {
  const double length = std::abs(x) + std::abs(y);
  const double quarters = length > 0 ? 2 - std::copysign(1 + x / length, y) : 0;
  return std::min(Id(quarters * (kDirections / 4)), kDirections - 1);
}

// The i-th of n vertices stands i / n of the way round, at a squared radius that steps by the
// golden ratio. That is a Fibonacci lattice, which covers the disc evenly.
void fill_disc(std::span<const Id> vertices, const double* centre, double radius, double angle,
               Matrix<double> positions) {
  const Index count = std::ssize(vertices);
  const double step = 2 * std::numbers::pi / count, cosine = std::cos(step), sine = std::sin(step);
  double x = std::cos(angle), y = std::sin(angle), area = 0.5;
  for (Id vertex : vertices) {
    const double reach = count == 1 ? 0 : radius * std::sqrt(area);
    positions[vertex][0] = centre[0] + reach * x;
    positions[vertex][1] = centre[1] + reach * y;
    y = sine * std::exchange(x, cosine * x - sine * y) + cosine * y;
    if (count > kLargestRing) area += std::numbers::phi - 1;
    area -= area >= 1;
  }
}

}  // namespace

void vertex_positions(const Network& network, std::span<const Id> units, std::span<const Id> groups,
                      Matrix<const double> centres, Matrix<double> positions, int threads) {
  const Index size = network.size();
  require(std::ssize(units) == size && std::ssize(groups) == size && centres.cols == 2,
          "each vertex needs a unit and a group");
  require_ids(units, centres.rows, "a unit is out of range");
  std::vector<Id> directions(size);
  parallel_blocks(size, 16 * network.block(), threads, [&](Index begin, Index end, int) {
    for (Id vertex = Id(begin); vertex < end; ++vertex) {
      const double* const own = centres[units[vertex]];
      double x = 0, y = 0;
      network.for_each_tie(vertex, [&](Id other, double weight) {
        x += weight * (centres[units[other]][0] - own[0]);
        y += weight * (centres[units[other]][1] - own[1]);
      });
      // A vertex that nothing pulls may stand anywhere.
      directions[vertex] = x == 0 && y == 0 ? vertex % kDirections : direction_of(x, y);
    }
  });

  const Groups members(units, centres.rows);
  Index fullest = 1;
  for (Index unit = 0; unit < members.size(); ++unit)
    fullest = std::max(fullest, std::ssize(members[unit]));
  const Index block = block_for(16 * (1 + size / std::max<Index>(members.size(), 1)));
  parallel_blocks(members.size(), block, threads, [&](Index begin, Index end, int) {
    std::vector<Id> keys;
    for (Index unit = begin; unit < end; ++unit) {
      const auto vertices = members[unit];
      if (vertices.empty()) continue;
      keys.clear();
      for (Id vertex : vertices) keys.push_back(directions[vertex]);
      std::vector<Id> order = Groups(keys, kDirections).members;
      for (Id& place : order) place = vertices[place];
      const auto group_of = [&](Id vertex) { return groups[vertex]; };
      if (!std::ranges::is_sorted(order, {}, group_of))
        std::ranges::stable_sort(order, {}, group_of);
      const double radius = kWidestDisc * std::pow(double(order.size()) / fullest, 0.25);
      const double angle = 2 * std::numbers::pi * directions[order[0]] / kDirections;
      fill_disc(order, centres[unit], radius, angle, positions);
    }
  });
}

}  // namespace pysom
