cmake_minimum_required(VERSION 3.25)
project(Kernlathe VERSION 0.1.0 DESCRIPTION "A workbench for OpenCL kernels" LANGUAGES CXX)

option(KERNLATHE_WINDOW "Build the window" ON)
option(KERNLATHE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KERNLATHE_FUZZERS "Build the libFuzzer programs; needs Clang as the compiler" OFF)
set(KERNLATHE_CLANG_VERSION 15 CACHE STRING "Major version of the Clang library that parses kernels")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Without contraction, formulas and random data are the same on every processor.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)

find_package(Threads REQUIRED)
find_package(spdlog REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core Gui)

add_subdirectory(core)
if(KERNLATHE_WINDOW)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)
    add_subdirectory(ui)
endif()
add_subdirectory(app)
if(KERNLATHE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
