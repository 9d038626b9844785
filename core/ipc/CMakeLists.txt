kernlathe_library(ipc
    Channel.cpp CrashNote.cpp Descriptor.cpp Helper.cpp Messages.cpp Parent.cpp SharedMemory.cpp System.cpp)
target_link_libraries(kernlathe_ipc PUBLIC kernlathe_model PRIVATE ${CMAKE_DL_LIBS})
