kernlathe_library(compat BuildLog.cpp DeviceChoice.cpp)
target_link_libraries(kernlathe_compat PUBLIC Kernlathe::model)
