cmake_minimum_required(VERSION 3.16)
project(Host LANGUAGES CXX)

find_package(OpenCL REQUIRED)

add_executable(host main.cpp)
target_compile_features(host PRIVATE cxx_std_17)
target_link_libraries(host PRIVATE OpenCL::OpenCL)

# The program looks for its data beside itself.
add_custom_target(data ALL
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/data $<TARGET_FILE_DIR:host>/data VERBATIM)
