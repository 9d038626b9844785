find_package(nlohmann_json REQUIRED GLOBAL)

kernlathe_library(tasks)
foreach(part check/newer.cl export/host.h export/host.py export/build.cmake)
    kernlathe_embed(tasks ${PROJECT_SOURCE_DIR}/resources/${part})
endforeach()
target_link_libraries(kernlathe_tasks PUBLIC kernlathe_runner kernlathe_statistics kernlathe_editor nlohmann_json::nlohmann_json PRIVATE Qt6::Core)
target_precompile_headers(kernlathe_tasks PRIVATE <nlohmann/json.hpp> <fmt/core.h> <algorithm> <filesystem> <stop_token>)
