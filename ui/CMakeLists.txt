find_library(KERNLATHE_QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)

add_library(kernlathe_ui STATIC
    Controls.cpp MainWindow.cpp MainWindowDisk.cpp MainWindowFiles.cpp MainWindowMenus.cpp MainWindowResults.cpp
    MainWindowSaving.cpp Panes.cpp Settings.cpp Theme.cpp
    arguments/ArgumentRows.cpp arguments/ArgumentsPane.cpp arguments/LayoutBar.cpp arguments/MemoryPane.cpp
    arguments/ParameterRows.cpp arguments/ProgramPane.cpp arguments/StepRows.cpp arguments/ValueForm.cpp
    document/Background.cpp document/Backup.cpp document/Conflicts.cpp document/Document.cpp document/Engine.cpp
    document/FileWatch.cpp document/OpenFile.cpp
    editor/Assistant.cpp editor/EditorTabs.cpp editor/FindBar.cpp editor/OpenClLexer.cpp editor/SourceEditor.cpp
    preview/ElementTable.cpp preview/Exhibits.cpp preview/Histogram.cpp preview/ImageView.cpp preview/PreviewPane.cpp
    preview/Rendering.cpp
    results/BenchmarkView.cpp results/ComparisonView.cpp results/DevicePane.cpp
    results/ProblemsPane.cpp results/RunsView.cpp results/TextPanes.cpp
    results/Timeline.cpp results/TimingPane.cpp results/TuningPlot.cpp results/TuningView.cpp results/WorkaroundsPane.cpp
    start/Banner.cpp start/Manual.cpp start/StartPage.cpp)
set_target_properties(kernlathe_ui PROPERTIES AUTOMOC ON)
target_link_libraries(kernlathe_ui PUBLIC kernlathe_export kernlathe_editor Qt6::Widgets ${KERNLATHE_QSCINTILLA_LIBRARY})
target_precompile_headers(kernlathe_ui PRIVATE <QtWidgets> <stop_token> <condition_variable> <deque> <thread>)
# Only the loops over pixels are worth the compiler's time.
target_compile_options(kernlathe_ui PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(preview/Rendering.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)

file(GLOB resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg ${PROJECT_SOURCE_DIR}/resources/templates/*)
qt_add_resources(kernlathe_ui resources BASE ${PROJECT_SOURCE_DIR}/resources PREFIX / FILES ${resources})
