#pragma once

#include "core/model/Device.h"
#include "core/model/Plan.h"
#include "core/project/plan/Contents.h"
#include "core/project/schema/Project.h"

namespace kernlathe {

/// Gives the Program for some sources, or throws an Error.
using Analyser = std::function<std::shared_ptr<const Program>(const Sources&)>;

struct ParameterRange {
    double least = 0;
    double greatest = 0;
    double step = 0;      ///< 0 if none is given.
    bool isWhole = false; ///< The bounds, the step and the value are all integers.

    bool operator==(const ParameterRange&) const = default;
};

/// The meaning of a project's names. Parameters, data and the program may depend on each other in any order
/// but a circle, so each is worked out when it is first needed.
class Scope {
public:
    /// Where an expression stands, which decides the names that it may use.
    struct Where {
        bool inFormula = false;
        bool inStep = false;
        const Split* split = nullptr;
        std::vector<std::string> namedSteps; ///< Those around it, outermost first.
    };

    Scope(const Project& project, Device device, Analyser analyse, DataCache& cache, std::stop_token stop);

    /// They refer to this Scope, and to the Split of `where`.
    Names names(const Where& where);
    Names names() { return names(Where{}); }

    const Value& root() const { return m_project.root; }
    const Program& program();
    std::shared_ptr<const Program> sharedProgram()
    {
        program();
        return m_program;
    }
    std::span<const Value> data() const { return m_project.root.membersOf(key::data); }
    /// Throws an Error that suggests another name if there is no such data.
    size_t indexOf(std::string_view name, const Place& place) const;
    const Shape& shapeOf(size_t index);

    /// The contents that the table of some data or expectation gives; no memory where it gives none.
    Array contentsOf(const Value& table, const Shape& shape, const std::string& cacheKey, bool expectsRounding = false);
    Array contentsOf(size_t index);
    /// Whether its contents come from a file or a caller's array.
    bool isInput(size_t index) const;

    /// Throws an Error if a parameter cannot be worked out, or its range makes no sense.
    /// Returns the ranges of those that have one.
    std::map<std::string, ParameterRange> checkParameters();

    /// Frames a second, from [play].
    double frameRate();

    Diagnostics warnings;

private:
    template <typename Work>
    auto guarded(const std::string& name, const Place& place, Work work);

    /// Measures chains whole, so that their limit does not depend on the order in which their links are worked out.
    void noteUse(const std::string& name, const Place& place);

    Formula valueOf(std::string_view name, const Where& where);
    Formula parameter(const Value& parameter, const Split* split);
    Formula property(std::string_view name, const Split* split);
    /// `frame`, `time` and `mouse.*`.
    std::optional<Formula> valueOfFrame(std::string_view name);
    Formula deviceProperty(std::string_view name) const;
    Type typeNamed(std::string_view name);
    Shape resolveShape(size_t index);
    Shape shapeFor(const CallerArray& array, const Value& table, Shape stated);
    std::optional<Type> elementOf(const Value& table);
    Type boundElement(const Value& table);
    Array readFile(const Value& file, const Shape& wanted, const std::string& cacheKey, bool expectsRounding = false);
    const Program& provisionalProgram();

    const Project& m_project;
    Device m_device;
    Analyser m_analyse;
    DataCache& m_cache;
    std::stop_token m_stop;
    std::shared_ptr<const Program> m_program;
    std::shared_ptr<const Program> m_provisional;
    std::map<std::string, Type> m_provisionalTypes;
    std::map<size_t, Shape> m_shapes;
    std::map<size_t, Array> m_files;
    std::map<std::pair<std::string, std::vector<size_t>>, Formula> m_parameters;
    std::vector<std::string> m_underWay;
    std::map<std::string, int> m_linksBelow; ///< The longest chain that a parameter or data depends on.
};

} // namespace kernlathe
