# Debian's CMake files for Clang insist on packages that nothing here needs, so the parts are found one by one.
if(NOT KERNLATHE_LLVM_ROOT)
    set(KERNLATHE_LLVM_ROOT /usr/lib/llvm-${KERNLATHE_CLANG_VERSION})
endif()
find_library(KERNLATHE_CLANG_LIBRARY clang-cpp PATHS ${KERNLATHE_LLVM_ROOT}/lib NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_library(KERNLATHE_LLVM_LIBRARY LLVM PATHS ${KERNLATHE_LLVM_ROOT}/lib NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(GLOB clang_includes ${KERNLATHE_LLVM_ROOT}/lib/clang/*/include)
find_file(KERNLATHE_OPENCL_HEADER opencl-c-base.h PATHS ${clang_includes} NO_DEFAULT_PATH NO_CACHE REQUIRED)

kernlathe_library(language)
# Clang's headers take 10 s a file.
target_precompile_headers(kernlathe_language PRIVATE
    <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/Expr.h> <clang/Basic/SourceManager.h>)
target_include_directories(kernlathe_language SYSTEM PRIVATE ${KERNLATHE_LLVM_ROOT}/include)
kernlathe_embed(language ${KERNLATHE_OPENCL_HEADER})
kernlathe_embed(language ${PROJECT_SOURCE_DIR}/resources/instrument/runtime.cl)
kernlathe_embed(language ${PROJECT_SOURCE_DIR}/resources/instrument/profile.cl)
# GCC 12 warns of a null `this` inside Clang's inline functions.
target_compile_options(kernlathe_language PRIVATE -Wno-nonnull)
target_link_libraries(kernlathe_language
    PUBLIC kernlathe_model PRIVATE ${KERNLATHE_CLANG_LIBRARY} ${KERNLATHE_LLVM_LIBRARY})
