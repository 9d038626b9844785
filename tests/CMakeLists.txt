add_compile_definitions(KERNLATHE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
find_package(OpenCL REQUIRED)

add_executable(bench-host-to-host bench/HostToHost.cpp)
target_link_libraries(bench-host-to-host PRIVATE Kernlathe::runner Kernlathe::offload OpenCL::OpenCL)
add_dependencies(bench-host-to-host kernlathe-worker kernlathe-frontend)
