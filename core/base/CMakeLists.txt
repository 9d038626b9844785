kernlathe_library(base)
target_include_directories(kernlathe_base PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(kernlathe_base PUBLIC spdlog::spdlog Threads::Threads)
set_source_files_properties(Version.cpp PROPERTIES COMPILE_DEFINITIONS KERNLATHE_VERSION="${PROJECT_VERSION}")
