#pragma once

#include "core/model/Plan.h"
#include "core/project/plan/Expectation.h"

namespace kernlathe {

/// One `arg_in` or `arg_out` line of a piglit program test.
struct PiglitArgument {
    enum class Kind : uint8_t { Value, Buffer, Image, Sampler };
    enum class Contents : uint8_t { Listed, Repeated, Random, Null };

    size_t index = 0;
    Kind kind = Kind::Value;
    Shape shape;
    Contents contents = Contents::Listed;
    std::vector<Number> numbers; ///< Each fits the shape's scalar.
    Tolerance tolerance;
    bool normalized = false;
    Sampler sampler;
    Place place;
};

struct PiglitTest {
    std::string name;
    std::string kernel;
    bool expectsFailure = false;
    size_t dimensions = 1;
    Extent global{1, 1, 1};
    Extent local{1, 1, 1}; ///< Empty for the driver's choice.
    Extent offset;
    std::vector<PiglitArgument> inputs;
    std::vector<PiglitArgument> outputs;
    Place place;
};

struct PiglitFile {
    Sources sources;
    bool expectsBuildFailure = false;
    int leastVersion = 0; ///< Of OpenCL C: 120 is 1.2.
    int greatestVersion = 0;
    bool needsImages = false;
    std::vector<std::string> extensions;
    std::string platformPattern;
    std::string devicePattern;
    std::vector<PiglitTest> tests;
};

/// Whether the text is that of a `.cl` file with a `/*! [config] ... !*/` header.
bool hasPiglitHeader(std::string_view text);

/// Reads such a file, or a `.program_test` file. Throws an Error with the line of the first mistake.
PiglitFile parsePiglit(std::string_view text, const std::string& path);

} // namespace kernlathe
