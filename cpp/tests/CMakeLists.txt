# GoogleTest's sources come from the ros-gtest-vendor wheel, which make installs.
execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sys; print(sys.prefix, end='')"
                OUTPUT_VARIABLE python_prefix)
find_path(GTEST_SOURCE_DIR src/gtest-all.cc HINTS "${python_prefix}/src/gtest_vendor"
          /usr/src/googletest/googletest REQUIRED)
add_library(gtest STATIC "${GTEST_SOURCE_DIR}/src/gtest-all.cc")
target_include_directories(gtest SYSTEM PUBLIC "${GTEST_SOURCE_DIR}/include" "${GTEST_SOURCE_DIR}")
pysom_options(gtest -O0)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_library(test_objects OBJECT ${test_sources})
target_link_libraries(test_objects PUBLIC pysom_core gtest)
pysom_options(test_objects -O1)

# `bytes` is the width that the vectors must turn out to have.
function(pysom_tests name program isa bytes)
  foreach(subject Common Kernels Maps Trees Graphs)
    add_test(NAME ${subject}.${name} COMMAND ${program} --gtest_filter=${subject}.*)
    set_tests_properties(
      ${subject}.${name} PROPERTIES ENVIRONMENT "PYSOM_SIMD=${isa};PYSOM_VECTOR_BYTES=${bytes}"
                                    SKIP_REGULAR_EXPRESSION "This processor lacks")
  endforeach()
endfunction()

# Each instruction set has its own compiled kernels; a processor skips those that it lacks.
add_executable(core_tests)
target_link_libraries(core_tests PRIVATE test_objects)
pysom_tests(baseline core_tests baseline 16)
if(PYSOM_X86)
  pysom_tests(avx2 core_tests avx2 32)
  pysom_tests(avx512 core_tests avx512 64)
endif()

# The kernels at the width of AVX-512, in instructions that every processor has. The linker takes
# these objects in place of the library's baseline.
pysom_simd_objects(mimic_kernels baseline -O1 -Wno-psabi)
target_compile_definitions(mimic_kernels PRIVATE PYSOM_MIMIC_AVX512)
add_executable(mimic_tests)
target_link_libraries(mimic_tests PRIVATE test_objects mimic_kernels)
pysom_tests(avx512-width mimic_tests baseline 64)
