find_package(OpenCL REQUIRED)

kernlathe_library(offload)
target_link_libraries(kernlathe_offload PUBLIC kernlathe_model PRIVATE kernlathe_compat OpenCL::OpenCL)
