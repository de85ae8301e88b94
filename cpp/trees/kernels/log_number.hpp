#pragma once

#include <algorithm>
#include <cmath>

namespace pysom {

// A non-negative number held as its logarithm, for the rare trees whose values overflow.
struct LogNumber {
  double log = -HUGE_VAL;

  LogNumber() = default;
  LogNumber(double value) : log(std::log(value)) {}
  static LogNumber from_log(double log) {
    LogNumber number;
    number.log = log;
    return number;
  }
  friend LogNumber operator*(LogNumber a, LogNumber b) { return from_log(a.log + b.log); }
  friend LogNumber operator+(LogNumber a, LogNumber b) {
    const auto [low, high] = std::minmax(a.log, b.log);
    return from_log(std::isinf(low) ? high : high + std::log1p(std::exp(low - high)));
  }
};

}  // namespace pysom
