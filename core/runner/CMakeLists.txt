kernlathe_library(runner)
target_link_libraries(kernlathe_runner
    PUBLIC kernlathe_model kernlathe_compat kernlathe_project kernlathe_supervision PRIVATE Qt6::Core)
target_compile_definitions(kernlathe_runner PRIVATE KERNLATHE_SPIRV_TRANSLATOR="llvm-spirv-${KERNLATHE_CLANG_VERSION}")
