kernlathe_library(library Calls.cpp ConstScreen.cpp Offloader.cpp)
target_link_libraries(kernlathe_library PUBLIC kernlathe_model)

# Each holds all that it needs of the folders' libraries, and shows only what core/include declares.
function(kernlathe_public_library name source)
    add_library(kernlathe-${name} SHARED ${source})
    add_library(Kernlathe::${name} ALIAS kernlathe-${name})
    set_target_properties(kernlathe-${name} PROPERTIES
        EXPORT_NAME ${name} CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    target_compile_features(kernlathe-${name} PUBLIC cxx_std_20)
    target_include_directories(kernlathe-${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>)
    target_link_libraries(kernlathe-${name} PRIVATE kernlathe_library ${ARGN})
endfunction()

kernlathe_public_library(offload Offload.cpp kernlathe_offload kernlathe_compat kernlathe_headers)
if(KERNLATHE_CORE)
    kernlathe_public_library(core IsolatedOffload.cpp kernlathe_tasks)
    add_dependencies(kernlathe-core kernlathe-worker kernlathe-frontend)
endif()
