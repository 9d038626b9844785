file(GLOB sources CONFIGURE_DEPENDS *.cpp ${KERNLATHE_SYSTEM_FOLDER}/*.cpp)
kernlathe_library(platform ${sources})
target_link_libraries(kernlathe_platform PUBLIC kernlathe_base PRIVATE ${CMAKE_DL_LIBS})
