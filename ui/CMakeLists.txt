find_library(KERNLATHE_QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kernlathe_ui STATIC ${sources})
set_target_properties(kernlathe_ui PROPERTIES AUTOMOC ON)
target_link_libraries(kernlathe_ui PUBLIC kernlathe_tasks kernlathe_editor Qt6::Widgets Qt6::Svg ${KERNLATHE_QSCINTILLA_LIBRARY})
target_precompile_headers(kernlathe_ui PRIVATE <QtWidgets> <stop_token> <condition_variable> <deque> <thread>
    <nlohmann/json.hpp>)
# Only the loops over pixels are worth the compiler's time.
target_compile_options(kernlathe_ui PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(panes/preview/Rendering.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)

file(GLOB resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg ${PROJECT_SOURCE_DIR}/resources/templates/*)
qt_add_resources(kernlathe_ui resources BASE ${PROJECT_SOURCE_DIR}/resources PREFIX / FILES ${resources})
