kernlathe_library(runner Frontend.cpp Logging.cpp Runner.cpp Workers.cpp)
target_link_libraries(kernlathe_runner PUBLIC Kernlathe::model Kernlathe::compat Kernlathe::project Kernlathe::ipc)
set_source_files_properties(Logging.cpp PROPERTIES COMPILE_DEFINITIONS KERNLATHE_VERSION="${PROJECT_VERSION}")
