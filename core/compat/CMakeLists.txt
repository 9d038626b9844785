set(rules ${PROJECT_SOURCE_DIR}/resources/rules.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rules})
file(READ ${rules} rules_text)
file(CONFIGURE OUTPUT BuiltInRules.inc CONTENT "R\"toml(@rules_text@)toml\"\n" @ONLY)

kernlathe_library(compat
    BuildLog.cpp DeviceChoice.cpp Findings.cpp Layouts.cpp Prescription.cpp ProbePlans.cpp Probes.cpp Recovery.cpp
    Rules.cpp StructProbes.cpp Verdicts.cpp)
target_include_directories(kernlathe_compat PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kernlathe_compat PUBLIC Kernlathe::model PRIVATE Kernlathe::toml)
