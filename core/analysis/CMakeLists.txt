kernlathe_library(analysis
    Batch.cpp BatchFiles.cpp Benchmark.cpp Check.cpp Comparison.cpp DeviceRates.cpp Journal.cpp Referee.cpp Repetition.cpp
    CheckPasses.cpp RaceAdvice.cpp SimulatedCode.cpp StructAudit.cpp
    RunHistory.cpp SimulatorLog.cpp Soak.cpp Statistics.cpp TestRun.cpp Tuner.cpp TuningSpace.cpp)
kernlathe_embed(analysis ${PROJECT_SOURCE_DIR}/resources/check/newer.cl)
target_link_libraries(kernlathe_analysis PUBLIC kernlathe_runner PRIVATE Qt6::Core)
