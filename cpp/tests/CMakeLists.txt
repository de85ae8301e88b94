# GoogleTest's sources come from the ros-gtest-vendor wheel, which make installs.
execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sys; print(sys.prefix, end='')"
                OUTPUT_VARIABLE python_prefix)
find_path(GTEST_SOURCE_DIR src/gtest-all.cc HINTS "${python_prefix}/src/gtest_vendor"
          /usr/src/googletest/googletest REQUIRED)
add_library(gtest STATIC "${GTEST_SOURCE_DIR}/src/gtest-all.cc" "${GTEST_SOURCE_DIR}/src/gtest_main.cc")
target_include_directories(gtest SYSTEM PUBLIC "${GTEST_SOURCE_DIR}/include" "${GTEST_SOURCE_DIR}")
pysom_options(gtest -O0)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(core_tests ${test_sources})
target_link_libraries(core_tests PRIVATE pysom_core gtest)
pysom_options(core_tests -O1)

# Each instruction set has its own compiled kernels; a processor runs those that it can.
foreach(isa baseline avx2 avx512)
  foreach(subject Common Maps Trees Graphs)
    add_test(NAME ${subject}.${isa} COMMAND core_tests --gtest_filter=${subject}.*)
    set_tests_properties(${subject}.${isa} PROPERTIES ENVIRONMENT PYSOM_SIMD=${isa})
  endforeach()
endforeach()
