kernlathe_library(statistics)
target_link_libraries(kernlathe_statistics PUBLIC kernlathe_model PRIVATE Qt6::Core)
