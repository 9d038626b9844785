// Usage: KERNLATHE_FUZZ=TARGET kernlathe-fuzz CORPUS-FOLDER [libFuzzer's options]

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "tests/fuzz/Targets.h"

#include <filesystem>
#include <fstream>
#include <iostream>

using namespace kernlathe;

namespace {

const test::FuzzTarget* chosenTarget = nullptr;

} // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it so.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv)
{
    const char* name = std::getenv("KERNLATHE_FUZZ");
    chosenTarget = findNamed(test::fuzzTargets(), name ? name : "");
    if (!chosenTarget || *argc < 2) {
        std::cerr << "Give a corpus folder, and set KERNLATHE_FUZZ to one of: " << joined(namesOf(test::fuzzTargets()))
                  << '\n';
        std::exit(2);
    }
    const std::filesystem::path corpus = (*argv)[1];
    for (size_t i = 0; std::filesystem::is_directory(corpus) && i < chosenTarget->seeds.size(); ++i)
        std::ofstream(corpus / ("seed" + std::to_string(i)), std::ios::binary) << chosenTarget->seeds[i];
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    try {
        chosenTarget->parse({reinterpret_cast<const char*>(data), size});
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
