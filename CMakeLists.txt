cmake_minimum_required(VERSION 3.24...4.5)
project(pysom LANGUAGES CXX)

option(PYSOM_OPENMP "Use OpenMP if the compiler has it" ON)
option(PYSOM_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(PYSOM_TESTS "Build the C++ tests" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
  message(FATAL_ERROR "pysom needs GCC or Clang vector types. With Visual Studio, install its "
                      "Clang tools and set CMAKE_GENERATOR_TOOLSET=ClangCL.")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
if(PYSOM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1 -O1)
  add_link_options(-fsanitize=address,undefined)
endif()

# Eigen comes from Conan's toolchain, the system or, failing those, the cmeel-eigen wheel.
find_package(Python 3.10 COMPONENTS Interpreter)
if(Python_FOUND)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "import sys; print(';'.join(p + '/cmeel.prefix' for p in sys.path), end='')"
    OUTPUT_VARIABLE cmeel_prefixes)
endif()
find_package(Eigen3 REQUIRED NO_MODULE HINTS ${cmeel_prefixes})
message(STATUS "Eigen ${Eigen3_VERSION}: ${Eigen3_DIR}")

add_subdirectory(cpp)

if(PYSOM_TESTS)
  enable_testing()
  add_subdirectory(cpp/tests)
endif()

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS OPT_SIZE ${binding_sources})
  target_link_libraries(_core PRIVATE pysom_core)
  install(TARGETS _core DESTINATION pysom)

  include(UseCython)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c "import lxml; print(';'.join(lxml.get_include()), end='')"
    OUTPUT_VARIABLE lxml_includes COMMAND_ERROR_IS_FATAL ANY)
  cython_transpile(pysom/trees/readers/_builder.pyx LANGUAGE CXX
                   MODULE_NAME pysom.trees.readers._builder OUTPUT_VARIABLE builder_source)
  python_add_library(_builder MODULE WITH_SOABI "${builder_source}")
  target_include_directories(_builder PRIVATE ${lxml_includes})
  target_link_libraries(_builder PRIVATE pysom_core)
  install(TARGETS _builder DESTINATION pysom/trees/readers)
endif()
