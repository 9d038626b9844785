#pragma once

#include "core/language/instrument/Origins.h"

namespace kernlathe {

/// One access, as the runtime's kli_guard_ functions take it.
struct GuardedAccess {
    clang::QualType pointee; ///< With its address space.
    Access access = Access::Read;
    std::string bounds;
    clang::SourceLocation location;
    std::string size;      ///< If it is not that of one pointee.
    std::string alignment; ///< Likewise.
    std::optional<size_t> type;
    uint64_t count = 1; ///< Of pointees, where that is a constant.
    std::string flags;  ///< Further KLI_ flags, each after a |.
    std::string skips = "0";
    uint32_t lanes = 0;
    Site::Role role = Site::Role::Plain;
    uint32_t order = 0;
};

/// The text that tests a pointer.
struct Guard {
    std::string pointer; ///< A temporary of the type void*.
    std::string test;    ///< An expression for `pointer` or, if the access is invalid, for the sink.
    std::string stored;  ///< An expression that records what `pointer` points to, after a write; or empty.
    std::string open;    ///< With `close` around a pointer, it gives one of the same type that is safe to use.
    std::string close;
};

Guard guardFor(FunctionEdits& edits, const GuardedAccess& access);

// Each of these edits one statement or expression, and none of its parts.

/// Reads and writes of memory and of variables, and divisions.
void guardAccess(FunctionEdits& edits, Origins& origins, const clang::Stmt& statement);
/// Built-in functions that take pointers or images.
void guardBuiltIn(FunctionEdits& edits, Origins& origins, const clang::CallExpr& call);

} // namespace kernlathe
