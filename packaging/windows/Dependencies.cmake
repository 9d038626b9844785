# What a cross-build needs beside MinGW, from the Linux packages: headers, and the names of OpenCL's functions.
# /usr/include itself would hide MinGW's C library.
set(headers ${PROJECT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
foreach(library CL fmt spdlog toml++)
    file(CREATE_LINK /usr/include/${library} ${headers}/${library} SYMBOLIC)
endforeach()
list(APPEND CMAKE_INCLUDE_PATH ${headers})

file(STRINGS ${headers}/CL/cl.h functions REGEX "^cl[A-Z][A-Za-z0-9]+ *[(]")
list(TRANSFORM functions REPLACE " *[(].*" "")
list(FILTER functions INCLUDE REGEX "^cl[A-Za-z0-9]+$")
list(JOIN functions "\n" functions)
file(WRITE ${PROJECT_BINARY_DIR}/OpenCL.def "LIBRARY OpenCL.dll\nEXPORTS\n${functions}\n")
set(OpenCL_LIBRARY ${PROJECT_BINARY_DIR}/libOpenCL.dll.a CACHE FILEPATH "")
set(OpenCL_INCLUDE_DIR ${headers} CACHE PATH "")
execute_process(COMMAND ${CMAKE_DLLTOOL} --input-def ${PROJECT_BINARY_DIR}/OpenCL.def --output-lib ${OpenCL_LIBRARY}
    COMMAND_ERROR_IS_FATAL ANY)

add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
# MinGW's own libraries go inside, so that each file stands alone.
add_link_options(-static)
