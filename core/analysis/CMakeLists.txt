kernlathe_library(analysis BuiltIns.cpp Completion.cpp LineDiff.cpp RunHistory.cpp Soak.cpp Statistics.cpp TestRun.cpp)
target_link_libraries(kernlathe_analysis PUBLIC Kernlathe::runner PRIVATE Qt6::Core)
