find_package(tomlplusplus REQUIRED)

kernlathe_library(toml)
target_link_libraries(kernlathe_toml PUBLIC kernlathe_model PRIVATE tomlplusplus::tomlplusplus)
