#pragma once

#include "core/protocol/Messages.h"

#include <tuple>

/// Says that a struct travels as all of its members, in order. It is a structured binding, so a list that leaves out a
/// member does not compile.
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses.
#define KERNLATHE_MEMBERS(Struct, ...)                                                                                 \
    inline auto members(Struct& whole)                                                                                 \
    {                                                                                                                  \
        auto& [__VA_ARGS__] = whole;                                                                                   \
        return std::tie(__VA_ARGS__);                                                                                  \
    }                                                                                                                  \
    constexpr std::string_view memberNames(const Struct* /*which*/)                                                    \
    {                                                                                                                  \
        return #Struct "(" #__VA_ARGS__ ")";                                                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

namespace kernlathe::message {

/// Members of these types mean something only in their own process, and arrive empty. Memory travels through a
/// WorkerConnection, and the runner itself adds the source texts to a Report.
template <typename T>
concept StaysBehind =
    std::same_as<T, MemoryPtr> || std::same_as<T, Stopwatch> || std::same_as<T, std::shared_ptr<const std::string>>;

// clang-format off
KERNLATHE_MEMBERS(Place, file, line, column)
KERNLATHE_MEMBERS(Fix, title, text, place, length, key)
KERNLATHE_MEMBERS(Diagnostic, place, severity, message, logLine, fixes)
KERNLATHE_MEMBERS(Bytes, count)
KERNLATHE_MEMBERS(Number, kind, bits)
KERNLATHE_MEMBERS(Enumerator, name, value)
KERNLATHE_MEMBERS(Field, name, offset, type)
KERNLATHE_MEMBERS(Type, kind, name, size, align, scalar, count, channels, fields, enumerators)
KERNLATHE_MEMBERS(Leaf, offset, scalar)
KERNLATHE_MEMBERS(Shape, element, extent, rowAlign)
KERNLATHE_MEMBERS(Patch, offset, scalar, value, name)
KERNLATHE_MEMBERS(Packed, bytes, patches)
KERNLATHE_MEMBERS(LineMap::Run, line, origin, column, shift)
KERNLATHE_MEMBERS(LineMap, runs)
KERNLATHE_MEMBERS(Define, name, value, place)
KERNLATHE_MEMBERS(Sources, files, includeFolders, defines, options, standard, binaries, unsaved, driverMacros,
                  dropsLegacyQualifiers, wantsSymbols, lintsDivisions, lintsChains, name, further)
KERNLATHE_MEMBERS(HostNeeds, freshVariables, deviceQueue)
KERNLATHE_MEMBERS(Code, form, text, options, lines, structsInBuffers, clangPrelude, needs, name, further)
KERNLATHE_MEMBERS(Parameter, name, spelling, kind, space, type, access, isAccessProven, image, readsReals, readsSigned,
                  readsUnsigned, readsAtIntegers, fillsOwnElement, usesOnlyOwnElement, place)
KERNLATHE_MEMBERS(Kernel, name, parameters, requiredGroup, dimensions, usesLocalMemory, place, loopRounds, longestLoop,
                  privateBytes)
KERNLATHE_MEMBERS(Binary, code, addressBits, kernels, path)
KERNLATHE_MEMBERS(Traits, targets, usesImages)
KERNLATHE_MEMBERS(Rewritten, code, changedBy, hints)
KERNLATHE_MEMBERS(Arithmetic, operations, flops, doubles, promotesFloat)
KERNLATHE_MEMBERS(Site, kind, place, function, variable, type, access, space, lanes, array, role, order, arithmetic)
KERNLATHE_MEMBERS(Variable, name, type, isPointer, space, place, function, lastLine)
KERNLATHE_MEMBERS(Instrumented, code, instruments, kernels, sites, variables, types, sinkBytes, usesLocalSink, gaps)
KERNLATHE_MEMBERS(Symbol, name, kind, detail, place, lastLine, owner, record, lanes)
KERNLATHE_MEMBERS(NameUses, name, kind, scope, owner, places)
KERNLATHE_MEMBERS(Program, sources, code, writtenText, symbols, names, inactive, binaries,
                  traits, kernels, types, relaidTypes,
                  diagnostics, testedMacros, stamps, foreignMacros, openMacros, doubt, isConfirmed, further)
KERNLATHE_MEMBERS(Device, library, position, name, vendor, platform, platformVersion, driver, system, type, version,
                  languageVersion, addressBits, extensions, sharesHostMemory, takesSpirv, hasNonUniformGroups,
                  computeUnits, globalBytes, allocationBytes, localBytes, constantBytes, constantArguments,
                  argumentBytes, groupSize, groupSides, hasImages, image2dSides, image3dSides, imageLayers,
                  imageBufferWidth, host)
KERNLATHE_MEMBERS(DeviceList, devices, failures)
KERNLATHE_MEMBERS(Data, name, place, shape, mode, pin, initial, result, isOverwritten, carriesFrom, isResumed)
KERNLATHE_MEMBERS(Sampler, normalized, address, linear)
KERNLATHE_MEMBERS(Argument, name, kind, value, data, access, isAccessProven, isConstant, fillsOwnElement, image,
                  normalized, localBytes, sampler, offset, addsOwnOffset)
KERNLATHE_MEMBERS(Split, byRows, halo, chunk, cut)
KERNLATHE_MEMBERS(Interval, begin, end)
KERNLATHE_MEMBERS(StreamPlan::Window, loaded, saved)
KERNLATHE_MEMBERS(StreamPlan::Part, ids, windows)
KERNLATHE_MEMBERS(StreamPlan, pieces, starts, keepsInputs)
KERNLATHE_MEMBERS(Recipe, isTiled, tile, isStrided, run, group, hasInterior, isWide, unroll, restricts, selects, fixesAll,
                  constants)
KERNLATHE_MEMBERS(Tiling, recipe, dimensions, extent, items, isFolded, box)
KERNLATHE_MEMBERS(ArgumentFacts, value, bytes, firstSharer)
KERNLATHE_MEMBERS(LaunchFacts, kernel, global, offset, arguments)
KERNLATHE_MEMBERS(KernelRecipe, facts, recipe, loopCap)
KERNLATHE_MEMBERS(OptimisedKernel, name, refusal, tiling, constants, isReadable, obstacle, extent, hasInterior,
                  hasBuiltIns, hasOtherIntegers, rounds, narrowestAccess)
KERNLATHE_MEMBERS(Optimised, code, kernels)
KERNLATHE_MEMBERS(ArgumentFootprint, isSize, isWritten, touched)
KERNLATHE_MEMBERS(Footprints, refusal, code, arguments)
KERNLATHE_MEMBERS(Launch, kernel, place, global, local, offset, arguments, split, largestGroup, tunedLocal, flops, recipe,
                  streaming, stream)
KERNLATHE_MEMBERS(UntilRead, data, element, leaf)
KERNLATHE_MEMBERS(DataWrite, data, from, element, offset, type, value)
KERNLATHE_MEMBERS(Step, place, launches, steps, reset, repeat, swap, until, untilText, untilReads, writes, counter,
                  chooser)
KERNLATHE_MEMBERS(Remedies, pinLimit, lowersPinLimit, contextLife, finishedPieces, hostClock, fillByKernelFrom,
                  largeBuffers, ignoresKernelGroupLimit, ignoresDeviceGroupLimit, imagesByHost)
KERNLATHE_MEMBERS(Watch, isLocal, owner, offset, size)
KERNLATHE_MEMBERS(Observation, record, launch, piece, watch, pieces)
KERNLATHE_MEMBERS(LaunchForm, kernel, global, offset, piece, starts)
KERNLATHE_MEMBERS(Observed, forms, recorded, owners, lastReset)
KERNLATHE_MEMBERS(Plan, code, data, steps, toleratesOverrun, wantsDetails, isSimulated, remedies, resumedState, keptState,
                  lastLaunch, observation)
KERNLATHE_MEMBERS(Timings, buildMs, uploadMs, kernelMs, downloadMs, totalMs, firstLaunchMs)
KERNLATHE_MEMBERS(Span, kind, name, queue, startMs, ms)
KERNLATHE_MEMBERS(KernelTotal, launches, pieces, ms, bytes, flops, items, groups, localBytes)
KERNLATHE_MEMBERS(KernelLimits, groupSize, localBytes, parameters, privateBytes, preferredMultiple)
KERNLATHE_MEMBERS(WorkaroundUse, which, reason)
KERNLATHE_MEMBERS(Placement, name, mode, window)
KERNLATHE_MEMBERS(Progress, phase, subject, launches, isFirstLaunch, contextAge, finishedPieces)
KERNLATHE_MEMBERS(FailureCause, openClCode, openClCall, death, lastOutput, lacksMemory, lacksKernel, lacksState)
KERNLATHE_MEMBERS(Choice, parameters, locals, rewrites)
KERNLATHE_MEMBERS(NetworkUse, ms, bytesSent, bytesReceived)
KERNLATHE_MEMBERS(Array, shape, memory)
KERNLATHE_MEMBERS(Report, status, diagnostics, cause, device, host, buildLog, buildOptions, printed, timings, network,
                  bytesUploaded,
                  bytesDownloaded, bytesPinned, totals, streamedPieces, launches, wholeLaunches, lastKernel, observed, rebuilt,
                  spans, clock, kernels, imageFormats,
                  assembly, placements, workarounds, tuned, loweredPinLimit, reached, overcome, source, writtenSource,
                  inputs, outputs, expected)
KERNLATHE_MEMBERS(Analyse, sources, device, textOnly)
KERNLATHE_MEMBERS(Rewrite, code, sources, device, workarounds, capsLoops, offsets)
KERNLATHE_MEMBERS(Instrument, code, sources, device, instruments, kernels)
KERNLATHE_MEMBERS(Optimise, code, sources, device, kernels)
KERNLATHE_MEMBERS(FindFootprints, written, running, sources, device, facts, pieces)
KERNLATHE_MEMBERS(Compile, code, sources, device)
KERNLATHE_MEMBERS(ListDevices, library)
KERNLATHE_MEMBERS(Attach, id, size)
KERNLATHE_MEMBERS(Allocate, id, size)
KERNLATHE_MEMBERS(Block, id, offset, bytes)
KERNLATHE_MEMBERS(Fetch, id)
KERNLATHE_MEMBERS(Printed, text)
KERNLATHE_MEMBERS(Wake, microseconds)
KERNLATHE_MEMBERS(Binding, initial, revision, result, initialFlow, resultFlow)
KERNLATHE_MEMBERS(Execute, device, plan, bindings, released, describe)
KERNLATHE_MEMBERS(ExecuteOn, device, request, timeoutSeconds, buildMemory)
KERNLATHE_MEMBERS(Signal, kind)
KERNLATHE_MEMBERS(Outcome, report, kernels, hostMs)
KERNLATHE_MEMBERS(Failure, status, diagnostic, cause)
// clang-format on

} // namespace kernlathe::message
