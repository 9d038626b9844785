kernlathe_library(project
    Adaptation.cpp Arguments.cpp Contents.cpp Editing.cpp Expectation.cpp Expression.cpp Inference.cpp Pack.cpp PiglitFile.cpp
    PiglitPlanner.cpp Planner.cpp ProgramSpec.cpp Project.cpp Scope.cpp StepPlanner.cpp Tunables.cpp)
target_link_libraries(kernlathe_project PUBLIC kernlathe_model kernlathe_formats kernlathe_toml)
