#include "core/language/instrument/Runtime.h"

namespace kernlathe {

std::string runtimeFor(const ProgramEdits& edits, const Instrumented& program)
{
    using namespace record;
    const Layout layout(program);
    std::string text;
    const auto define = [&](std::string_view name, auto value) {
        text += fmt::format("#define KLI_{} {}\n", name, static_cast<uint64_t>(value));
    };
    define("TRACES", program.instruments >= Instruments::Trace);
    define("HAS_LOCAL", program.usesLocalSink);
    define("HAS_CONSTANT", edits.readsConstants);
    define("HAS_GENERIC", edits.hasGenericPointers);
    define("HAS_REGIONS", edits.hasUnknownOrigins);
    define("SINK_BYTES", program.sinkBytes);
    define("ENTRY_COUNT", EntryCount);
    define("CHOSEN_ITEM", ChosenItem);
    define("WRITER", Writer);
    define("WANTED_READ", WantedRead);
    define("WRITER_OF_READ", WriterOfRead);
    define("WANTED_WRITE", WantedWrite);
    define("ENTRY_OF_WRITE", EntryOfWrite);

    define("ZEROS", layout.zeros);
    define("SCRAP", layout.scrap);
    define("FAULTS", layout.faults);
    define("FAULTS_PER_SITE", layout.faultsPerSite);
    define("ENTRIES", layout.entries);
    define("KEPT", keptEntries);
    define("LARGEST_VALUE", largestValue);
    define("FIRST_DATA", firstDataId);
    text += fmt::format("#define KLI_BEFORE_POINTER {:#x}UL\n", startsBeforePointer);
    define("OUTSIDE", Problem::Outside);
    define("NULL", Problem::Null);
    define("MISALIGNED", Problem::Misaligned);

    define("TAG_MARK", Tag::Mark);
    define("TAG_LEFT_OUT", Tag::LeftOut);
    define("TAG_STORED", Tag::Stored);
    define("TAG_BYTES", Tag::Bytes);
    define("PROFILES", program.instruments == Instruments::Profile);
    if (program.instruments == Instruments::Profile) {
        const ProfileLayout profile(program);
        define("PARTS", profile.start);
        define("PART_WORDS", profile.words);
        define("COUNTS_EVERY", CountsEvery);
        define("FIRST_SITE", FirstSite);
        define("IS_SAMPLED", IsSampled);
        define("SITES", profile.sites);
        define("SITE_BOUNDS", profile.bounds);
        define("COUNTS", profile.counts);
        define("COUNT_COPIES", countCopies);
        define("LANES", profile.lanes);
        define("LANE_WORDS", LaneWords);
        define("LANE_STEPS", profile.steps);
        define("WARP", warpLanes);
        define("DEPTH_SHIFT", depthShift);
        define("OFFSET_SHIFT", offsetShift);
        text +=
#include "profile.cl.inc"
            ;
    }
    return text +
#include "runtime.cl.inc"
        ;
}

} // namespace kernlathe
