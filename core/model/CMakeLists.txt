kernlathe_library(model
    BuildOptions.cpp Choice.cpp Device.cpp Error.cpp Files.cpp FileWriter.cpp Fingerprint.cpp Formula.cpp LaunchMark.cpp
    LineMap.cpp Log.cpp MacroAnswers.cpp Memory.cpp Number.cpp OutputCheck.cpp Parallel.cpp Pieces.cpp Plan.cpp Preflight.cpp
    Program.cpp Report.cpp Shape.cpp Text.cpp Type.cpp Units.cpp Workaround.cpp)
target_include_directories(kernlathe_model PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(kernlathe_model PUBLIC spdlog::spdlog Threads::Threads)
