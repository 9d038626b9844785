find_package(OpenCL REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
add_compile_definitions(KERNLATHE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KERNLATHE_TEST_DIR="${CMAKE_CURRENT_BINARY_DIR}")

add_executable(bench-host-to-host bench/HostToHost.cpp)
target_link_libraries(bench-host-to-host PRIVATE kernlathe_tasks kernlathe_offload Kernlathe::offload OpenCL::OpenCL)
add_dependencies(bench-host-to-host kernlathe-worker kernlathe-frontend)

add_executable(bench-hosts bench/Hosts.cpp)
target_link_libraries(bench-hosts PRIVATE kernlathe_tasks Qt6::Core)
add_dependencies(bench-hosts kernlathe-worker kernlathe-frontend)

add_executable(bench-debugging bench/Debugging.cpp)
target_link_libraries(bench-debugging PRIVATE kernlathe_tasks Qt6::Core)
add_dependencies(bench-debugging kernlathe-worker kernlathe-frontend)

# The reader of SPIR-V is taken without the rest of its folder, which would load Clang beside the tests' drivers.
set(binaries ${PROJECT_SOURCE_DIR}/core/language/binary)
add_library(fuzz-targets STATIC fuzz/FileTargets.cpp fuzz/Targets.cpp ${binaries}/Spirv.cpp ${binaries}/Structs.cpp)
target_link_libraries(fuzz-targets PUBLIC kernlathe_tasks)
# Every build compiles the entry point; only one with libFuzzer can link it.
add_library(fuzz-entry OBJECT fuzz/LibFuzzer.cpp)
target_link_libraries(fuzz-entry PUBLIC fuzz-targets)
if(KERNLATHE_FUZZERS)
    add_executable(kernlathe-fuzz)
    target_link_libraries(kernlathe-fuzz PRIVATE fuzz-entry)
    target_link_options(kernlathe-fuzz PRIVATE -fsanitize=fuzzer)
endif()

# The suites spend their time in the product, so compiling them quickly matters more than optimising them.
add_compile_options(-O0)

# The runtimes that the tests use. One that is missing fails them.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/vendors/pocl.icd "libpocl.so.2\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/vendors/rusticl.icd "libRusticlOpenCL.so.1\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/vendors/oclgrind.icd "/usr/lib/oclgrind/liboclgrind-rt-icd.so\n")
add_library(broken-driver MODULE drivers/Broken.cpp)

# Exported programs load these too, and they have no sanitizer's runtime.
function(kernlathe_test_layer name)
    add_library(${name} MODULE drivers/Layer.cpp ${ARGN})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(${name} PRIVATE -fno-sanitize=all)
    # Each layer keeps its own table of calls, also where a program loads several.
    target_link_options(${name} PRIVATE -fno-sanitize=all -Wl,-Bsymbolic)
endfunction()
file(GLOB faults CONFIGURE_DEPENDS drivers/faulty/*.cpp)
kernlathe_test_layer(faulty-layer ${faults})
kernlathe_test_layer(late-callbacks drivers/LateCallbacks.cpp)

# The suites link it, and have the programs that they start preload it.
add_library(full-disk SHARED drivers/FullDisk.cpp)
target_include_directories(full-disk PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(full-disk PRIVATE -fno-sanitize=all)
target_link_options(full-disk PRIVATE -fno-sanitize=all)

# The program that the tests capture. The layer in it has no sanitizer's runtime.
add_executable(application programs/Application.cpp)
target_link_libraries(application PRIVATE OpenCL::OpenCL Threads::Threads)
target_compile_options(application PRIVATE -fno-sanitize=all)
target_link_options(application PRIVATE -fno-sanitize=all)

add_library(test-support STATIC support/Capturing.cpp support/Hosting.cpp support/RandomProgram.cpp support/RandomStencil.cpp support/Simulation.cpp support/Support.cpp)
target_compile_definitions(test-support PUBLIC
    KERNLATHE_FAULTY_LAYER="$<TARGET_FILE:faulty-layer>" KERNLATHE_BROKEN_DRIVER="$<TARGET_FILE:broken-driver>")
add_dependencies(test-support broken-driver faulty-layer late-callbacks application)
target_link_libraries(test-support PUBLIC kernlathe_tasks kernlathe_editor Qt6::Test Qt6::Gui)

# One program holds many suites, since linking each would take longer than running it. Each is a test of its own.
function(kernlathe_suites program)
    cmake_parse_arguments(PARSE_ARGV 1 given "" MAIN "SUITES;LAUNCHER")
    add_executable(${program} ${given_MAIN} ${given_SUITES})
    # moc 6.4 cannot parse <concepts>, which it then takes for included.
    set_target_properties(${program} PROPERTIES AUTOMOC ON AUTOMOC_MOC_OPTIONS "-D_GLIBCXX_CONCEPTS")
    target_link_libraries(${program} PRIVATE test-support full-disk)
    add_dependencies(${program} kernlathe-cli)
    foreach(source IN LISTS given_SUITES)
        cmake_path(GET source STEM suite)
        # A suite that needs servers has a script of its name, which starts those around it.
        string(REGEX REPLACE "cpp$" "sh" script ${source})
        if(NOT EXISTS ${script})
            set(script "")
        endif()
        add_test(NAME ${suite} COMMAND ${given_LAUNCHER} ${script} $<TARGET_FILE:${program}> ${suite})
    endforeach()
endfunction()

# A file named *Test.cpp is a suite. Those in ui/ need a display, and those in extra/ what `bootstrap test-extra` installs.
file(GLOB core_suites CONFIGURE_DEPENDS */*Test.cpp)
file(GLOB window_suites CONFIGURE_DEPENDS ui/*Test.cpp)
list(REMOVE_ITEM core_suites ${window_suites})

kernlathe_suites(test-core MAIN support/main.cpp SUITES ${core_suites})
# The runner's suites run a second time, with the workers behind a pipe instead of shared memory.
file(GLOB runner_suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/runner runner/*Test.cpp)
list(TRANSFORM runner_suites REPLACE "[.]cpp$" "")
foreach(suite IN LISTS runner_suites)
    add_test(NAME ${suite}.pipe COMMAND test-core ${suite})
    # After the first time, the drivers have the kernels in their caches.
    set_tests_properties(${suite}.pipe PROPERTIES ENVIRONMENT KERNLATHE_CONNECTION=pipe DEPENDS ${suite})
endforeach()
file(GLOB extra_suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/extra extra/*Test.cpp)
list(TRANSFORM extra_suites REPLACE "[.]cpp$" "")
foreach(suite RandomRewritesTest ProvenTransfersTest InstrumentingTest DeviceCheckTest TraceTest ProfileTest)
    add_test(NAME ${suite}.intel COMMAND test-core ${suite})
    list(APPEND extra_suites ${suite}.intel)
endforeach()
set_tests_properties(${extra_suites} PROPERTIES LABELS extra
    ENVIRONMENT "KERNLATHE_TEST_DRIVER=${PROJECT_BINARY_DIR}/extra/lib/libintelocl.so;KERNLATHE_TEST_DEVICE=Intel")
target_link_libraries(test-core PRIVATE fuzz-targets kernlathe_offload Kernlathe::core Kernlathe::offload)
add_dependencies(test-core library-example man-page)
set_source_files_properties(app/WritingTest.cpp PROPERTIES
    COMPILE_DEFINITIONS KERNLATHE_FULL_DISK_LIBRARY="$<TARGET_FILE:full-disk>")
set_source_files_properties(capture/CaptureTest.cpp PROPERTIES
    COMPILE_DEFINITIONS KERNLATHE_LATE_CALLBACKS="$<TARGET_FILE:late-callbacks>")
set_source_files_properties(protocol/ProtocolTest.cpp PROPERTIES COMPILE_DEFINITIONS KERNLATHE_COMPILER="${CMAKE_CXX_COMPILER}")
target_precompile_headers(test-core PRIVATE <QProcess> <QTemporaryDir> <QTest> <random> <stop_token>)

# The manual's example, under this build's warnings and linters.
add_executable(library-example ${PROJECT_SOURCE_DIR}/docs/example/main.cpp)
target_link_libraries(library-example PRIVATE Kernlathe::offload)

foreach(release 0.1.0 0.2.0)
    add_executable(release-program-${release} release/${release}/Program.cpp)
    target_link_libraries(release-program-${release} PRIVATE Kernlathe::core Kernlathe::offload)
    add_dependencies(test-core release-program-${release})
endforeach()

if(KERNLATHE_PYTHON AND KERNLATHE_WINDOW)
    set(variables PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1 RUSTICL_ENABLE=llvmpipe
        OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/vendors POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache/pocl
        KERNLATHE_FAULTY_LAYER=$<TARGET_FILE:faulty-layer>)
    # The interpreter has neither library, and a sanitizer's must come first.
    if(CMAKE_CXX_FLAGS MATCHES sanitize=address)
        list(APPEND variables LD_PRELOAD=libasan.so.8:libstdc++.so.6)
    endif()
    add_test(NAME PythonTest COMMAND Python::Interpreter -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
    set_tests_properties(PythonTest PROPERTIES ENVIRONMENT "${variables}")
endif()

if(KERNLATHE_WINDOW)
    add_library(window-driver STATIC ui/Driver.cpp)
    target_link_libraries(window-driver PUBLIC test-support kernlathe_ui)
    add_executable(bench-window bench/Window.cpp)
    target_link_libraries(bench-window PRIVATE window-driver)

    kernlathe_suites(test-window MAIN ui/main.cpp SUITES ${window_suites}
        LAUNCHER xvfb-run --auto-servernum "--server-args=-screen 0 1366x768x24" env QT_QPA_PLATFORM=xcb)
    add_library(file-calls SHARED drivers/FileCalls.cpp)
    target_include_directories(file-calls PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(file-calls PRIVATE -fno-sanitize=all)
    target_link_options(file-calls PRIVATE -fno-sanitize=all)
    target_link_libraries(test-window PRIVATE window-driver file-calls)
endif()
