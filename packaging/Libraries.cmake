set(libraries kernlathe-offload)
if(KERNLATHE_CORE)
    list(APPEND libraries kernlathe-core)
endif()
install(TARGETS ${libraries} EXPORT Kernlathe
    LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT development
    RUNTIME DESTINATION bin COMPONENT runtime
    ARCHIVE DESTINATION lib COMPONENT development
    INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/core/include/ DESTINATION include COMPONENT development)

# The libraries show nothing of what they use, so the exported targets are the whole config.
install(EXPORT Kernlathe NAMESPACE Kernlathe:: FILE KernlatheConfig.cmake
    DESTINATION lib/cmake/Kernlathe COMPONENT development)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(KernlatheConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/KernlatheConfigVersion.cmake
    DESTINATION lib/cmake/Kernlathe COMPONENT development)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/example DESTINATION share/doc/libkernlathe-dev COMPONENT development)
