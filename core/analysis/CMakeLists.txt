kernlathe_library(analysis
    Batch.cpp BatchFiles.cpp Benchmark.cpp BuiltIns.cpp Check.cpp Comparison.cpp Completion.cpp
    DeviceRates.cpp Journal.cpp LineDiff.cpp
    Referee.cpp Repetition.cpp RunHistory.cpp SimulatorLog.cpp Soak.cpp
    Statistics.cpp TestRun.cpp Tuner.cpp TuningSpace.cpp)
target_link_libraries(kernlathe_analysis PUBLIC kernlathe_runner PRIVATE Qt6::Core)
