#pragma once

#include "core/model/Plan.h"
#include "core/project/plan/Expectation.h"
#include "core/project/schema/Project.h"

#include <variant>

namespace kernlathe {

/// Makes a Project from typed values, for readers of other formats. The result is planned and run like any other.
/// Each part has the Place that messages about it will point to.
class ProjectBuilder {
public:
    struct Data {
        std::string name;
        Shape shape;                    ///< Its element is a built-in type, a type of the program, or a pixel.
        MemoryPtr contents;             ///< From the Runner's allocator. Null for zeros.
        std::optional<bool> normalized; ///< For an image. If unset, the kernel's calls decide.
        Place place;
    };

    // What a kernel's parameter can be given, beside a Sampler.
    struct ByValue {
        Type type; ///< The parameter's own.
        std::vector<std::byte> bytes;
    };
    struct DataName {
        std::string name;
    };
    struct LocalMemory {
        Elements count;
    };
    struct NullPointer {};

    struct Argument {
        std::string parameter;
        std::variant<NullPointer, ByValue, DataName, LocalMemory, Sampler> value;
        Place place;
    };

    struct Launch {
        std::string kernel;
        Extent global;
        Extent local;  ///< Empty for the driver's choice.
        Extent offset; ///< Empty for zeros.
        std::vector<Argument> arguments;
        Place place;
    };

    /// The project has no file, so the paths in `sources` start from the current folder. A project cannot name every
    /// version of OpenCL C; for one that it cannot, it names the one before, or else the first.
    ProjectBuilder(const Sources& sources, const Place& place);

    /// The contents become the raw file NAME.raw, which exists only in Project::unsavedData.
    void addData(const Data& data);
    /// Likewise NAME.expected.raw.
    void addExpectation(const Expectation& expectation);
    void addLaunch(const Launch& launch);

    const Project& project() const { return m_project; }

private:
    Project m_project;
};

/// What pack() turns into these bytes again, apart from padding and the bits of a NaN.
Value unpacked(const Type& type, const std::byte* bytes);

/// The first program as a project writes it.
Value tableOf(const Sources& sources);

/// The sampler as a project writes it.
Value tableOf(const Sampler& sampler);

/// Text with its braces doubled, for `defines`, where a single one would start an expression.
Value literalTemplate(std::string_view text);

} // namespace kernlathe
