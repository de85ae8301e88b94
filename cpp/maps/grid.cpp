#include "maps/grid.hpp"

namespace pysom {

void Grid::neighbourhood(Id winner, double radius, double height, std::span<double> out) const {
  // The first row of each parity holds the horizontal factors until the other rows are done.
  const Id parities = hexagonal && rows > 1 ? 2 : 1;
  for (Id unit = 0; unit < parities * cols; ++unit)
    out[unit] = gaussian(across(x(unit) - x(winner)), radius);
  for (Id row = rows - 1; row >= 0; --row) {
    const double factor = height * gaussian(down(row - winner / cols), radius);
    const double* horizontal = &out[row % parities * cols];
    double* target = &out[Index(row) * cols];
    for (Id col = 0; col < cols; ++col) target[col] = factor * horizontal[col];
  }
}

}  // namespace pysom
