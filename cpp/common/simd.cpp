#include "common/simd.hpp"

#include <cstdlib>
#include <string_view>

namespace pysom::simd {

#define PYSOM_DECLARE(isa) \
  namespace isa {          \
  template <class T>       \
  Kernels<T> table();      \
  }
PYSOM_DECLARE(baseline)
PYSOM_DECLARE(avx2)
PYSOM_DECLARE(avx512)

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

template <class T>
const Kernels<T>& kernels() {
  static const Kernels<T> chosen = [] {
#ifdef PYSOM_X86
    const std::string_view name = instruction_set();
    if (name == "avx512") return avx512::table<T>();
    if (name == "avx2") return avx2::table<T>();
#endif
    return baseline::table<T>();
  }();
  return chosen;
}

template const Kernels<float>& kernels();
template const Kernels<double>& kernels();

}  // namespace pysom::simd
