find_package(OpenCL REQUIRED)

kernlathe_library(offload
    Addresses.cpp Backlog.cpp Copier.cpp DeviceMemory.cpp Executor.cpp Images.cpp OpenCl.cpp Pins.cpp Programs.cpp StepRunner.cpp
    Store.cpp Transfers.cpp Zeros.cpp)
target_link_libraries(kernlathe_offload PUBLIC kernlathe_model PRIVATE kernlathe_compat OpenCL::OpenCL)
