# It needs only the C library and the OpenCL loader, so that it can be copied to other machines.
file(GLOB worker_sources CONFIGURE_DEPENDS worker/*.cpp)
add_executable(kernlathe-worker ${worker_sources})
target_link_libraries(kernlathe-worker PRIVATE kernlathe_supervision kernlathe_offload kernlathe_headers)
target_link_options(kernlathe-worker PRIVATE -static-libstdc++ LINKER:--gc-sections)

# It is loaded into users' programs, which may have another C++ library, and never has a sanitizer.
file(GLOB layer_sources CONFIGURE_DEPENDS layer/*.cpp layer/hooks/*.cpp layer/${KERNLATHE_SYSTEM_FOLDER}/*.cpp)
add_library(kernlathe-layer MODULE ${layer_sources})
set_target_properties(kernlathe-layer PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} CXX_VISIBILITY_PRESET hidden)
target_include_directories(kernlathe-layer PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(kernlathe-layer PRIVATE -fno-sanitize=all -ffunction-sections)
target_link_options(kernlathe-layer PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc)
if(WIN32)
    target_sources(kernlathe-layer PRIVATE layer/windows/exports.def)
    target_link_libraries(kernlathe-layer PRIVATE shlwapi)
    target_include_directories(kernlathe-layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
else()
    target_link_options(kernlathe-layer PRIVATE
        "LINKER:-z,nodelete,-z,defs,-Bsymbolic,--gc-sections,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/layer/exports.map")
endif()

if(NOT KERNLATHE_CORE)
    return()
endif()

# The programs find their parts as in an installation.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec ${PROJECT_BINARY_DIR}/share/kernlathe)
file(CREATE_LINK ../bin ${PROJECT_BINARY_DIR}/libexec/kernlathe SYMBOLIC)
foreach(part kernels docs README.md)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${part} ${PROJECT_BINARY_DIR}/share/kernlathe/${part} SYMBOLIC)
endforeach()

add_executable(kernlathe-frontend frontend/main.cpp)
target_link_libraries(kernlathe-frontend PRIVATE kernlathe_protocol kernlathe_language)

find_package(CLI11 REQUIRED)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(kernlathe-cli ${cli_sources})
target_link_libraries(kernlathe-cli PRIVATE kernlathe_tasks Qt6::Core CLI11::CLI11)
target_precompile_headers(kernlathe-cli PRIVATE <nlohmann/json.hpp> <fmt/core.h> <algorithm> <stop_token>)
add_dependencies(kernlathe-cli kernlathe-worker kernlathe-frontend kernlathe-layer)

if(KERNLATHE_WINDOW)
    add_executable(kernlathe window/main.cpp)
    target_link_libraries(kernlathe PRIVATE kernlathe_ui)
    target_compile_definitions(kernlathe PRIVATE
        KERNLATHE_VERSION="${PROJECT_VERSION}" KERNLATHE_APPLICATION_ID="${KERNLATHE_APPLICATION_ID}")
    add_dependencies(kernlathe kernlathe-worker kernlathe-frontend kernlathe-layer)
endif()

if(KERNLATHE_PYTHON)
    add_subdirectory(python)
endif()
