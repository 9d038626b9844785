kernlathe_library(runner)
target_link_libraries(kernlathe_runner
    PUBLIC kernlathe_model kernlathe_compat kernlathe_project kernlathe_protocol PRIVATE Qt6::Core)
set_source_files_properties(Logging.cpp PROPERTIES COMPILE_DEFINITIONS KERNLATHE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(Spirv.cpp PROPERTIES
    COMPILE_DEFINITIONS KERNLATHE_SPIRV_TRANSLATOR="llvm-spirv-${KERNLATHE_CLANG_VERSION}")
