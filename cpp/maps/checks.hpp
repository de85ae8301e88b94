#pragma once
// Scans of large inputs that NumPy could do only with copies.

#include "common/views.hpp"

namespace pysom {

// The flat position of the first value that is NaN or outside [low, high], or -1.
template <class T>
Index first_out_of_range(std::span<const T> values, double low, double high, int threads);

struct MatrixSurvey {
  double least, greatest;  // NaN entries make `greatest` infinite
  double asymmetry;        // the largest |m[i][j] - m[j][i]|
};

template <class T>
MatrixSurvey survey_square(Matrix<const T> matrix, int threads);

}  // namespace pysom
