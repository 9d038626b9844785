find_package(tomlplusplus REQUIRED)

kernlathe_library(project
    Adaptation.cpp Arguments.cpp Contents.cpp Expectation.cpp Expression.cpp Inference.cpp Pack.cpp PiglitFile.cpp PiglitPlanner.cpp
    Planner.cpp ProgramSpec.cpp Project.cpp Scope.cpp StepPlanner.cpp Toml.cpp TomlPatch.cpp Value.cpp)
target_link_libraries(kernlathe_project PUBLIC Kernlathe::model Kernlathe::formats PRIVATE tomlplusplus::tomlplusplus)
