set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packaging/debian)
set(CPACK_PACKAGE_CONTACT "The Kernlathe authors <authors@kernlathe.example>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Documents.cmake)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME kernlathe)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# Plugins and drivers are loaded at run time, so no library names them. Every driver's package provides opencl-icd.
set(CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS
    "pocl-opencl-icd | opencl-icd, qt6-qpa-plugins, libqt6svg6")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS oclgrind)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS llvm-spirv-${KERNLATHE_CLANG_VERSION})
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/triggers)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "workbench for OpenCL kernels
Edit a kernel, pick a device, fill in its arguments, and see the result, the
build log and the timing, with no host code. Drivers run in a process of their
own, and their known faults are worked around.

This package has the window, kernlathe-cli, the capture layer, the libraries
and the examples.")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libkernlathe-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "kernlathe (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "libraries that run OpenCL kernels on a program's arrays - headers
Kernlathe::offload works in the calling process. Kernlathe::core works in
helper processes, survives kernels and drivers that crash, and runs projects.

This package has the C++20 headers, the CMake config and an example.")

set(CPACK_COMPONENTS_ALL runtime development)
if(KERNLATHE_PYTHON)
    list(APPEND CPACK_COMPONENTS_ALL python)
    math(EXPR next_minor "${Python_VERSION_MINOR} + 1")
    set(CPACK_DEBIAN_PYTHON_PACKAGE_NAME python3-kernlathe)
    set(CPACK_DEBIAN_PYTHON_PACKAGE_SECTION python)
    set(CPACK_DEBIAN_PYTHON_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS
        "kernlathe (= ${PROJECT_VERSION}), python3 (>= 3.${Python_VERSION_MINOR}), python3 (<< 3.${next_minor}), python3-numpy")
    set(CPACK_DEBIAN_PYTHON_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/prerm)
    set(CPACK_DEBIAN_PYTHON_DESCRIPTION "OpenCL kernels on NumPy arrays
Runs, checks, traces, profiles and tunes kernels and Kernlathe's projects from
Python. A kernel that crashes or hangs is an exception.")
endif()

include(CPack)
