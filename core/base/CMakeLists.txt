kernlathe_library(base)
target_include_directories(kernlathe_base PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(kernlathe_base PUBLIC spdlog::spdlog Threads::Threads)
