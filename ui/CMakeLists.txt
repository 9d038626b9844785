find_library(KERNLATHE_QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)

add_library(kernlathe_ui STATIC
    MainWindow.cpp MainWindowFiles.cpp Panes.cpp
    arguments/ArgumentsPane.cpp arguments/MemoryPane.cpp arguments/ValueForm.cpp
    document/Document.cpp document/Engine.cpp
    editor/EditorTabs.cpp editor/SourceEditor.cpp
    preview/DataView.cpp preview/ElementTable.cpp preview/ImageView.cpp preview/Picture.cpp
    results/ProblemsPane.cpp results/TextPanes.cpp results/TimingPane.cpp)
set_target_properties(kernlathe_ui PROPERTIES AUTOMOC ON)
target_link_libraries(kernlathe_ui PUBLIC Kernlathe::runner Qt6::Widgets ${KERNLATHE_QSCINTILLA_LIBRARY})
target_precompile_headers(kernlathe_ui PRIVATE <QtWidgets> <stop_token> <condition_variable> <deque> <thread>)

set(icons build kernlathe open run save saveOutput stop)
list(TRANSFORM icons REPLACE ".+" "${PROJECT_SOURCE_DIR}/resources/icons/\\0.svg")
qt_add_resources(kernlathe_ui icons BASE ${PROJECT_SOURCE_DIR}/resources PREFIX / FILES ${icons})
