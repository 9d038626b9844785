cmake_minimum_required(VERSION 3.25)
project(Line LANGUAGES CXX)

set(KERNLATHE_URL "" CACHE STRING "A git URL to build Kernlathe from, in place of the installed one")
if(KERNLATHE_URL)
    include(FetchContent)
    set(KERNLATHE_CORE OFF) # Only Kernlathe::offload, which needs neither Qt nor Clang.
    FetchContent_Declare(Kernlathe GIT_REPOSITORY ${KERNLATHE_URL} GIT_TAG main)
    FetchContent_MakeAvailable(Kernlathe)
else()
    find_package(Kernlathe 0.1 REQUIRED)
endif()

add_executable(line main.cpp)
target_link_libraries(line PRIVATE Kernlathe::offload)
