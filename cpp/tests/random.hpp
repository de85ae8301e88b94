#pragma once

#include <random>

#include "common/views.hpp"

namespace pysom {

template <class T = double>
std::vector<T> random_values(Index count, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) value = T(generator() % 20001) / 10000 - 1;
  return values;
}

}  // namespace pysom
