kernlathe_library(compat)
kernlathe_embed(compat ${PROJECT_SOURCE_DIR}/resources/rules.toml)
target_link_libraries(kernlathe_compat PUBLIC kernlathe_model PRIVATE kernlathe_toml)
