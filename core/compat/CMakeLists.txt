kernlathe_library(compat
    BuildLog.cpp DeviceChoice.cpp Findings.cpp Layouts.cpp MacroProbe.cpp Prescription.cpp ProbePlans.cpp Probes.cpp
    Recovery.cpp Rules.cpp StructProbes.cpp Verdicts.cpp)
kernlathe_embed(compat ${PROJECT_SOURCE_DIR}/resources/rules.toml)
target_link_libraries(kernlathe_compat PUBLIC kernlathe_model PRIVATE kernlathe_toml)
