kernlathe_library(analysis
    Batch.cpp BatchFiles.cpp Benchmark.cpp Check.cpp Comparison.cpp DeviceRates.cpp Journal.cpp Referee.cpp Repetition.cpp
    RunHistory.cpp SimulatorLog.cpp Soak.cpp Statistics.cpp TestRun.cpp Tuner.cpp TuningSpace.cpp)
target_link_libraries(kernlathe_analysis PUBLIC kernlathe_runner PRIVATE Qt6::Core)
