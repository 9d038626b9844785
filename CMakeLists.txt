cmake_minimum_required(VERSION 3.25)
project(Kernlathe VERSION 0.1.0 DESCRIPTION "A workbench for OpenCL kernels" LANGUAGES CXX)

include(CMakeDependentOption)
option(KERNLATHE_CORE "Build more than Kernlathe::offload, which alone needs neither Qt nor Clang" ON)
cmake_dependent_option(KERNLATHE_WINDOW "Build the window" ${PROJECT_IS_TOP_LEVEL} KERNLATHE_CORE OFF)
cmake_dependent_option(KERNLATHE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL} KERNLATHE_CORE OFF)
option(KERNLATHE_FUZZERS "Build the libFuzzer programs; needs Clang as the compiler" OFF)
set(KERNLATHE_CLANG_VERSION 15 CACHE STRING "Major version of the Clang library that parses kernels")
set(KERNLATHE_LLVM_ROOT "" CACHE PATH "That Clang's folder, if it is not where Debian has it")

set(KERNLATHE_APPLICATION_ID org.kernlathe.Kernlathe)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Without contraction, formulas and random data are the same on every processor.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)

find_package(Threads REQUIRED)
find_package(spdlog REQUIRED)
if(KERNLATHE_CORE)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Core Gui)
endif()

# Inside another project, only what that one links is built.
set(on_demand "")
if(NOT PROJECT_IS_TOP_LEVEL)
    set(on_demand EXCLUDE_FROM_ALL)
endif()

add_subdirectory(core ${on_demand})
if(KERNLATHE_WINDOW)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg)
    add_subdirectory(ui)
endif()
if(KERNLATHE_CORE)
    add_subdirectory(app ${on_demand})
endif()
if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(packaging)
endif()
if(KERNLATHE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
