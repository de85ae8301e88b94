#include "maps/search/kernels.hpp"

#include "common/simd_dispatch.hpp"

namespace pysom::simd {

PYSOM_DISPATCH(SearchKernels, search_kernels, search_table)

}  // namespace pysom::simd
