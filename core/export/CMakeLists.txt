# The fixed parts of an exported program are compiled in.
foreach(name host.h host.py build.cmake)
    set(part ${PROJECT_SOURCE_DIR}/resources/export/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part})
    file(READ ${part} text)
    file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"part(@text@)part\"\n" @ONLY)
endforeach()

kernlathe_library(export Export.cpp HostSteps.cpp HostText.cpp HostTypes.cpp)
target_include_directories(kernlathe_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kernlathe_export PUBLIC Kernlathe::analysis)
