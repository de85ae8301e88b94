#pragma once
// PYSOM_DISPATCH(Table, chosen, make) defines chosen<T>(), which returns the Table<T> that
// make<T>() gives in the namespace of this processor's instruction set.

#include <string_view>

#include "common/simd.hpp"

#ifdef PYSOM_X86
#define PYSOM_WIDE_TABLES(make)                                                  \
  if (std::string_view(instruction_set()) == "avx512") return avx512::make<T>(); \
  if (std::string_view(instruction_set()) == "avx2") return avx2::make<T>();
#else
#define PYSOM_WIDE_TABLES(make)
#endif

#define PYSOM_DECLARE(isa, Table, make) \
  namespace isa {                       \
  template <class T>                    \
  Table<T> make();                      \
  }

#define PYSOM_DISPATCH(Table, chosen, make) \
  PYSOM_DECLARE(baseline, Table, make)      \
  PYSOM_DECLARE(avx2, Table, make)          \
  PYSOM_DECLARE(avx512, Table, make)        \
  template <class T>                        \
  const Table<T>& chosen() {                \
    static const Table<T> kept = [] {       \
      PYSOM_WIDE_TABLES(make)               \
      return baseline::make<T>();           \
    }();                                    \
    return kept;                            \
  }                                         \
  template const Table<float>& chosen();    \
  template const Table<double>& chosen();
