// ctest names the instruction set and the width of its vectors, so no run passes on other kernels
// than those that it was meant for.

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "common/simd.hpp"

int main(int argc, char** argv) {
  const char* wanted = std::getenv("PYSOM_SIMD");
  if (wanted && std::string_view(wanted) != pysom::simd::instruction_set()) {
    std::cout << "This processor lacks " << wanted << ".\n";
    return 0;
  }
  const char* bytes = std::getenv("PYSOM_VECTOR_BYTES");
  const pysom::Index two_vectors = pysom::simd::kernels<float>().panel * sizeof(float);
  if (bytes && 2 * std::atoi(bytes) != two_vectors) {
    std::cout << "Vectors have " << two_vectors / 2 << " bytes, not " << bytes << ".\n";
    return 1;
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
