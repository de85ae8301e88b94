#include "common/simd.hpp"

#include <cstdlib>
#include <string_view>

#include "common/simd_dispatch.hpp"

namespace pysom::simd {

const char* instruction_set() {
#ifdef PYSOM_X86
  const char* variable = std::getenv("PYSOM_SIMD");
  const std::string_view cap = variable ? variable : "";
  if (cap != "baseline" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return cap != "avx2" && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")
               ? "avx512"
               : "avx2";
#endif
  return "baseline";
}

PYSOM_DISPATCH(Kernels, kernels, table)

}  // namespace pysom::simd
