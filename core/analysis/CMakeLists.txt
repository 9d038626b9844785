kernlathe_library(analysis Soak.cpp TestRun.cpp)
target_link_libraries(kernlathe_analysis PUBLIC Kernlathe::runner PRIVATE Qt6::Core)
