#include "trees/words/kernels.hpp"

#include <string_view>

#include "common/simd.hpp"

namespace pysom::simd {

namespace baseline {
TransformerKernels transformer_table();
}
namespace avx2 {
TransformerKernels transformer_table();
}
namespace avx512 {
TransformerKernels transformer_table();
}

const TransformerKernels& transformer_kernels() {
  static const TransformerKernels kept = [] {
#ifdef PYSOM_X86
    const std::string_view widest = instruction_set();
    if (widest == "avx512" && __builtin_cpu_supports("avx512vnni"))
      return avx512::transformer_table();
    if (widest != "baseline") return avx2::transformer_table();
#endif
    return baseline::transformer_table();
  }();
  return kept;
}

}  // namespace pysom::simd
