kernlathe_library(editor BuiltIns.cpp Completion.cpp LineDiff.cpp)
target_link_libraries(kernlathe_editor PUBLIC kernlathe_model)
