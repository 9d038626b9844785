#pragma once

#include "core/base/Error.h"

namespace kernlathe {

/// An empty temporary folder in which PoCL can compile kernels, for when its own cache is unusable. It lasts as long as
/// this object.
class SpareCache {
public:
    /// `fault` says what is wrong with the real cache: "cannot be written".
    explicit SpareCache(std::string_view fault);
    ~SpareCache();
    SpareCache(const SpareCache&) = delete;
    SpareCache& operator=(const SpareCache&) = delete;

    /// The NAME=VALUE entry that makes PoCL use it.
    std::string setting() const;
    const Diagnostic& warning() const { return m_warning; }

private:
    std::string m_folder;
    Diagnostic m_warning;
};

bool isPocl(const std::string& library);

/// Where PoCL keeps its compiled kernels.
std::string poclCacheFolder();

} // namespace kernlathe
