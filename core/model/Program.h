#pragma once

#include "core/model/Device.h"
#include "core/model/LineMap.h"
#include "core/model/Type.h"
#include "core/model/Workaround.h"

#include <array>
#include <map>

namespace kernlathe {

enum class Access : uint8_t { None = 0, Read = 1, Write = 2, ReadWrite = 3 };

constexpr Access operator|(Access left, Access right)
{
    return static_cast<Access>(static_cast<unsigned>(left) | static_cast<unsigned>(right));
}

constexpr bool reads(Access access)
{
    return access == Access::Read || access == Access::ReadWrite;
}

constexpr bool writes(Access access)
{
    return access == Access::Write || access == Access::ReadWrite;
}

enum class AddressSpace : uint8_t { Private, Global, Constant, Local };

std::string_view nameOf(AddressSpace space);

enum class ImageKind : uint8_t { Image1d, Image1dBuffer, Image1dArray, Image2d, Image2dArray, Image3d };

std::string_view nameOf(ImageKind kind);

/// A parameter of a kernel.
struct Parameter {
    enum class Kind : uint8_t { Value, Pointer, Image, Sampler, Unsupported };

    std::string name;
    std::string spelling; ///< Its type as the source names it, without qualifiers: "Pixel*".
    Kind kind = Kind::Value;
    AddressSpace space = AddressSpace::Private;
    Type type;                    ///< Of the value, or of what is pointed to.
    Access access = Access::None; ///< What the kernel's code seems to do with the memory.
    /// The analysis followed every use of the pointer, in the program as the driver sees it. Without that, `access` and
    /// `fillsOwnElement` are only good for choosing defaults, and never for leaving out a transfer.
    bool isAccessProven = false;
    ImageKind image = ImageKind::Image2d;
    bool readsReals = false;      ///< The image or sampler is used with read_imagef or write_imagef.
    bool readsSigned = false;     ///< With read_imagei or write_imagei.
    bool readsUnsigned = false;   ///< With read_imageui or write_imageui.
    bool readsAtIntegers = false; ///< With integer coordinates.
    /// Every work-item certainly overwrites all of element get_global_id(0), which the kernel never reads.
    bool fillsOwnElement = false;
    bool usesOnlyOwnElement = false; ///< Each use of the pointer is `p[get_global_id(0)]`. Only for choosing defaults.
    Place place;

    bool takesData() const { return kind == Kind::Image || (kind == Kind::Pointer && space != AddressSpace::Local); }
    /// The language itself limits what is done with images and with constant memory.
    Access possibleAccess() const
    {
        return isAccessProven || kind == Kind::Image || space == AddressSpace::Constant ? access : Access::ReadWrite;
    }
    bool isInput() const { return takesData() && reads(access); }
    bool isStructByValue() const { return kind == Kind::Value && type.isRecord(); }
    bool operator==(const Parameter&) const = default;
};

/// A parameter of which only the name and the spelling of its type are known, as from a driver or a binary.
/// Its memory counts as read and written, and a type that is not built in stays Opaque.
Parameter parameterSpelled(std::string name, std::string_view spelling);

struct Kernel {
    std::string name;
    std::vector<Parameter> parameters;
    std::vector<uint64_t> requiredGroup; ///< Three sizes from `reqd_work_group_size`, or none.
    int dimensions = 1;                  ///< How many dimensions of the range its code reads; 0 if unknown.
    bool usesLocalMemory = false;
    Place place;
    uint64_t loopRounds = unknownRounds; ///< The most that all loops of one work-item make together.
    Place longestLoop;
    uint64_t privateBytes = 0; ///< Of its variables, and of those of the functions it calls.

    static constexpr uint64_t unknownRounds = UINT64_MAX;

    bool operator==(const Kernel&) const = default;
};

struct Define {
    std::string name;
    std::string value;
    Place place;

    bool operator==(const Define&) const = default;
};

/// A program as the user gives it.
struct Sources {
    std::vector<std::string> files;
    std::vector<std::string> includeFolders;
    std::vector<Define> defines;
    std::vector<std::string> options; ///< One word each; never -D, -I or -cl-std.
    int standard = 0;                 ///< 120 for OpenCL C 1.2; 0 for the default.
    std::vector<std::string> binaries;
    std::map<std::string, std::string> unsaved; ///< Text to use in place of a file, by canonical path.
    std::string driverMacros;                   ///< What the driver has said of its macros; see MacroAnswers.h.
    bool dropsLegacyQualifiers = true;
    bool wantsSymbols = false;
    bool lintsDivisions = false;  ///< The device's compiler suffers from those of 64 bits.
    bool lintsChains = false;     ///< Likewise from long chains of && and ||.
    std::string name;             ///< Of a further program.
    std::vector<Sources> further; ///< The project's other programs, which have none of their own.

    bool operator==(const Sources&) const = default;
};

/// What a program of OpenCL C 2.0 or later needs from the host, beyond its arguments.
struct HostNeeds {
    bool freshVariables = false; ///< It has variables that outlive a launch, which only a new build resets.
    bool deviceQueue = false;    ///< Its kernels enqueue kernels.

    bool operator==(const HostNeeds&) const = default;
};

/// A program as a driver gets it: one text with no includes left, or a binary.
struct Code {
    enum class Form : uint8_t { Source, Spir, Spirv };

    Form form = Form::Source;
    std::string text;
    std::string options;
    LineMap lines;
    /// By kernel: the parameters that were structs by value, and now take a buffer that holds the struct.
    std::map<std::string, std::vector<uint64_t>> structsInBuffers;
    std::string clangPrelude;       ///< Directives that give Clang the driver's macros. No driver sees them.
    std::optional<HostNeeds> needs; ///< Unset if Clang cannot tell.
    std::string name;               ///< Of a further program.
    std::vector<Code> further;      ///< The project's other programs. Each is built by itself.

    bool operator==(const Code&) const = default;
};

/// "source", "SPIR" or "SPIR-V".
std::string_view nameOf(Code::Form form);

/// A SPIR or SPIR-V file. What it is comes from its contents, never from its name.
struct Binary {
    Code code;
    int addressBits = 0;
    std::vector<Kernel> kernels;
    std::string path;
};

/// Why the device cannot run it; empty if it can.
std::string whyUnfit(const Binary& binary, const Device& device);

/// What a source does that some drivers get wrong.
struct Traits {
    /// For each workaround that rewrites the source, the number of places that it would change.
    std::array<uint64_t, workaroundIds.size()> targets{};
    bool usesImages = false;

    uint64_t targetsOf(Workaround rewrite) const { return targets.at(static_cast<size_t>(rewrite)); }
};

/// A name that a source declares, for an editor.
struct Symbol {
    enum class Kind : uint8_t { Variable, Function, Type, Macro, Include };

    std::string name; ///< Of an Include, the file's path.
    Kind kind = Kind::Variable;
    std::string detail; ///< Its declaration, in short.
    Place place;        ///< With a canonical path.
    int lastLine = 0;   ///< Of the function that it is declared in; 0 at file scope.
    std::string owner;  ///< Of a field: the `record` of its struct.
    std::string record; ///< Stands for the struct that it is, holds, points to or returns.
    int lanes = 0;      ///< Likewise of a vector.
};

/// Everywhere that the sources name one thing, for renaming it.
struct NameUses {
    enum class Kind : uint8_t { Other, Kernel, KernelParameter, Field, Type, Macro };

    std::string name;
    Kind kind = Kind::Other;
    uint64_t scope = 0; ///< Stands for the function or the struct that declares it; 0 at file scope.
    /// Of a KernelParameter, its kernel's name. Of a Field, the names of all its struct's fields, with commas between.
    std::string owner;
    std::vector<Place> places; ///< One without a file is a use that no source spells out.
};

/// What is known of a program before it runs.
struct Program {
    Sources sources;             ///< Without the unsaved texts and the driver's macros.
    Code code;                   ///< Of the sources; empty if there are only binaries.
    std::string writtenText;     ///< The code before legacy-qualifiers, if that changed it.
    std::vector<Symbol> symbols; ///< If the sources want them.
    std::vector<NameUses> names; ///< Likewise.
    std::vector<Place> inactive; ///< Likewise: the lines that an #if leaves out.
    std::vector<Binary> binaries;
    std::optional<Traits> traits; ///< Unset if Clang cannot read the code, which then cannot be rewritten.
    std::vector<Kernel> kernels;
    std::map<std::string, Type> types;    ///< The program's own, as "Body" and as "struct Body".
    std::vector<std::string> relaidTypes; ///< Those that the device lays out otherwise than Clang.
    Diagnostics diagnostics;
    std::vector<std::string> testedMacros;     ///< That conditions test and nothing defines.
    std::map<std::string, std::string> stamps; ///< Of each file that was read or looked for.

    std::vector<std::string> foreignMacros; ///< That the code depends on, and that a driver may define.
    std::vector<std::string> openMacros;    ///< Those of them that the driver has not been asked about.
    std::optional<Diagnostic> doubt;        ///< Why the driver may read another program than Clang did.
    bool isConfirmed = false;               ///< The runner has asked the driver all that it can.

    /// The project's other programs, each as it was read alone. See Programs.h.
    std::vector<Program> further;

    /// Withdraws all that was proven about the kernels.
    void distrust();

    /// A built-in type or one of the program's; "Body" also finds "struct Body".
    std::optional<Type> typeNamed(std::string_view name) const;
    /// Throws an Error that says which kernels there are, or why there may be none.
    const Kernel& kernelNamed(std::string_view name, const Place& place) const;
    std::string whyNoKernels() const;
};

/// What became of some code under the workarounds that rewrite it.
struct Rewritten {
    Code code;
    std::vector<Workaround> changedBy;
    Diagnostics hints; ///< At what could not be rewritten.
};

} // namespace kernlathe
