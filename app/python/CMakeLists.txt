find_path(KERNLATHE_PYBIND11 pybind11/pybind11.h REQUIRED)

# The package's folder is a prefix of its own, so that the module finds its helpers as a library in lib/ does.
set(package ${PROJECT_BINARY_DIR}/python/kernlathe)
file(MAKE_DIRECTORY ${package}/lib)
foreach(part bin libexec share)
    file(CREATE_LINK ../../${part} ${package}/${part} SYMBOLIC)
endforeach()
file(GLOB_RECURSE texts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kernlathe kernlathe/*.py kernlathe/*.pyi kernlathe/py.typed)
foreach(text IN LISTS texts)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kernlathe/${text} ${package}/${text} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(kernlathe-python MODULE WITH_SOABI ${sources})
set_target_properties(kernlathe-python PROPERTIES
    OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}/lib CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(kernlathe-python SYSTEM PRIVATE ${KERNLATHE_PYBIND11})
target_link_libraries(kernlathe-python PRIVATE kernlathe_tasks)
add_dependencies(kernlathe-python kernlathe-worker kernlathe-frontend)
