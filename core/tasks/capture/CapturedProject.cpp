#include "core/tasks/capture/CapturedProject.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/project/edit/Editing.h"
#include "core/tasks/HiddenFolder.h"
#include "core/tasks/capture/CapturedData.h"
#include "core/tasks/capture/CapturedForms.h"
#include "core/tasks/capture/CapturedSources.h"
#include "core/toml/Toml.h"

#include <algorithm>
#include <filesystem>

namespace kernlathe {
namespace {

/// It stays within one line of a comment.
std::string printable(std::string text)
{
    std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
    return text;
}

std::string stemOf(const spool::Launch& launch)
{
    return isIdentifier(launch.kernel) ? launch.kernel.substr(0, 100) : "kernel";
}

bool isFailureToWrite(const Error& error)
{
    return dynamic_cast<const WriteError*>(&error) != nullptr;
}

/// One project, while it is being put together.
class ProjectDraft {
public:
    ProjectDraft(const std::string& folder, const TaskContext& context)
        : m_sources(folder, context), m_data(folder, m_root)
    {
        m_root.set({key::format}, Value::ofSize(projectFormat));
    }

    /// Throws an Error if a project cannot hold the launch, and then leaves it out.
    void accept(const CapturedLaunch& captured, const std::optional<Device>& device)
    {
        const spool::Launch& launch = captured.launch;
        if (launch.global.empty() || countOf(launch.global) == 0)
            refuse({}, "its range is empty.");
        const KnownProgram& known = programOf(captured, device);
        const Program& program = *known.written.program;
        const Kernel& kernel = program.kernelNamed(launch.kernel, {});
        if (program.code.needs && program.code.needs->freshVariables && launch.followsOthers && !known.name)
            refuse({}, "its program has variables that earlier launches may have changed. Capture those too, with "
                       "--together.");
        if (launch.arguments.size() > kernel.parameters.size())
            refuse({}, "the program gives it {}, and Clang sees {}.", counted(launch.arguments.size(), "argument"),
                   counted(kernel.parameters.size(), "parameter"));
        Accepted accepted{&captured, &kernel};
        for (size_t i = 0; i < kernel.parameters.size(); ++i) {
            const Parameter& parameter = kernel.parameters[i];
            if (i >= launch.arguments.size() || !launch.arguments[i].isSet)
                refuse({}, "its argument '{}' was never set, or only through an extension.", parameter.name);
            accepted.arguments.push_back(takesMemory(launch, launch.arguments[i], parameter)
                                             ? std::nullopt
                                             : std::optional(plainArgument(parameter, launch.arguments[i])));
        }
        accepted.program = nameOf(m_programs[launch.program], launch);
        for (size_t i = 0; i < kernel.parameters.size(); ++i) {
            if (!accepted.arguments[i])
                m_data.noteUse(launch, launch.arguments[i], kernel.parameters[i], canName(kernel.parameters[i].type));
        }
        m_accepted.push_back(std::move(accepted));
    }

    std::vector<const CapturedLaunch*> launches() const
    {
        std::vector<const CapturedLaunch*> all;
        std::ranges::transform(m_accepted, std::back_inserter(all), &Accepted::captured);
        return all;
    }

    /// Writes the data's files.
    const Value& finish()
    {
        bool hasEnded = true;
        m_root.set({key::data}, {});
        for (const Accepted& each : m_accepted) {
            if (Value step, writes = m_data.follow(*each.captured); !writes.items.empty()) {
                step.set({key::set}, std::move(writes));
                appendTo(m_root, {key::step}, std::move(step));
            }
            appendTo(m_root, {key::step}, stepOf(each));
            hasEnded = hasEnded && each.captured->whyUnfinished.empty();
            if (std::error_code ignored; !each.captured->file.empty())
                std::filesystem::remove(each.captured->file, ignored);
        }
        if (hasEnded)
            m_data.addExpectations();
        if (m_root.membersOf(key::data).empty())
            m_root.erase({key::data});
        return m_root;
    }

private:
    struct KnownProgram {
        CapturedSources::Written written;
        std::optional<Error> failure;
        std::optional<std::string> name; ///< Set once a launch uses it. That of the first is empty.
    };

    struct Accepted {
        const CapturedLaunch* captured = nullptr;
        const Kernel* kernel = nullptr;
        std::string program;
        std::vector<std::optional<Value>> arguments; ///< Unset for memory.
    };

    static bool takesMemory(const spool::Launch& launch, const spool::Argument& argument, const Parameter& parameter)
    {
        if (!parameter.takesData() || !argument.memory)
            return false;
        const std::optional<spool::ImageForm>& image = launch.memories.at(*argument.memory).image;
        if (image.has_value() != (parameter.kind == Parameter::Kind::Image))
            refuse({}, "its argument '{}' has the type {}, and is given {}.", parameter.name, parameter.spelling,
                   image ? "an image" : "a buffer");
        if (image)
            shapeOfImage(*image);
        return true;
    }

    const KnownProgram& programOf(const CapturedLaunch& captured, const std::optional<Device>& device)
    {
        const auto [found, isNew] = m_programs.try_emplace(captured.launch.program);
        KnownProgram& known = found->second;
        try {
            if (isNew && m_used.size() == limits::programs)
                refuse({}, "a project may have {} programs.", limits::programs);
            if (isNew)
                known.written = m_sources.add(*captured.program, stemOf(captured.launch), device);
        } catch (const Error& error) {
            if (isFailureToWrite(error))
                throw;
            known.failure = error;
        }
        if (known.failure)
            throw Error(*known.failure);
        return known;
    }

    std::string nameOf(KnownProgram& known, const spool::Launch& launch)
    {
        if (known.name)
            return *known.name;
        std::string name = m_used.empty() ? "" : stemOf(launch);
        for (int number = 2; !name.empty() && m_root.find(Path{key::programs, name}); ++number)
            name = fmt::format("{}_{}", stemOf(launch), number);
        m_root.set(name.empty() ? Path{key::program} : Path{key::programs, name}, known.written.table);
        m_used.push_back(known.written.program);
        return known.name.emplace(name);
    }

    /// The name of a type means that of the first program to have it.
    bool canName(const Type& type) const
    {
        for (const std::shared_ptr<const Program>& program : m_used) {
            if (const std::optional<Type> named = program->typeNamed(type.name))
                return *named == type;
        }
        return false;
    }

    Value stepOf(const Accepted& accepted) const
    {
        const spool::Launch& launch = accepted.captured->launch;
        Value step;
        if (!accepted.program.empty())
            step.set({key::program}, Value::ofText(accepted.program));
        step.set({key::kernel}, Value::ofText(launch.kernel));
        step.set({key::global}, Value::ofSizes(launch.global));
        if (!launch.local.empty())
            step.set({key::local}, Value::ofSizes(launch.local));
        if (std::ranges::any_of(launch.offset, [](uint64_t each) { return each != 0; }))
            step.set({key::offset}, Value::ofSizes(launch.offset));
        for (size_t i = 0; i < accepted.arguments.size(); ++i)
            step.set({key::args, accepted.kernel->parameters[i].name},
                     accepted.arguments[i] ? *accepted.arguments[i] : m_data.argumentFor(launch, launch.arguments[i]));
        return step;
    }

    Value m_root;
    CapturedSources m_sources;
    CapturedData m_data;
    std::map<uint64_t, KnownProgram> m_programs;
    std::vector<std::shared_ptr<const Program>> m_used;
    std::vector<Accepted> m_accepted;
};

std::string headingOf(const std::vector<const CapturedLaunch*>& launches, const std::string& origin)
{
    const spool::Launch& first = launches.front()->launch;
    std::string text = launches.size() == 1 ? fmt::format("# Launch {}", first.index)
                                            : fmt::format("# {} launches, from {} to {},", launches.size(), first.index,
                                                          launches.back()->launch.index);
    text += printable(fmt::format(" of {}{}{}.", origin, first.device.empty() ? "" : ", on ", first.device));
    text += "\n# The files in this folder hold that program's sources and data.\n";
    const auto unfinished =
        std::ranges::find_if(launches, [](const auto* each) { return !each->whyUnfinished.empty(); });
    if (unfinished != launches.end())
        return text + fmt::format("# Launch {} gave no results, so nothing is expected. {}\n",
                                  (*unfinished)->launch.index, (*unfinished)->whyUnfinished);
    return text + "# [expect] has exactly what the program got. For another device, give its floats a tolerance, such "
                  "as rel = 1e-5.\n";
}

} // namespace

std::optional<Device> ProjectWriter::deviceNamed(const std::string& name)
{
    if (name.empty())
        return std::nullopt;
    if (!m_devices)
        m_devices = m_context.runner().listDevices(m_context.options);
    const Device* found = findNamed(m_devices->devices, trimmed(name));
    return found ? std::optional(*found) : std::nullopt;
}

void ProjectWriter::write(std::span<const CapturedLaunch> launches, CapturedProjects& projects, Report& report)
{
    std::set<uint64_t> skipped;
    const auto skip = [&](const CapturedLaunch& captured, const Error& error) {
        if (skipped.insert(captured.launch.index).second)
            projects.skipped.push_back({captured.launch.index, captured.launch.kernel, error.what()});
    };
    try {
        HiddenFolder folder(m_folder);
        ProjectDraft draft(folder.path(), m_context);
        for (const CapturedLaunch& each : launches) {
            m_context.onStage(fmt::format("writing launch {}, of kernel '{}'", each.launch.index, each.launch.kernel));
            try {
                draft.accept(each, deviceNamed(each.launch.device));
            } catch (const Error& error) {
                if (isFailureToWrite(error) || error.status() == Status::Cancelled)
                    throw;
                skip(each, error);
            }
        }
        const std::vector<const CapturedLaunch*> kept = draft.launches();
        if (kept.empty())
            return;
        const spool::Launch& first = kept.front()->launch;
        const std::string stem = kept.size() == 1 ? stemOf(first) : "launches";
        const std::string text =
            patchToml(headingOf(kept, m_origin) + fmt::format("format = {}\n", projectFormat), draft.finish());
        if (text.size() > limits::projectBytes)
            refuse({}, "the project would be larger than {}. Choose fewer launches.",
                   toString(Bytes{limits::projectBytes}));
        parseProject(text, "");
        writeFile(folder.pathOf(stem + ".klathe"), text);
        const std::string name = kept.size() == 1 ? fmt::format("{:04}-{}", first.index, stem)
                                                  : fmt::format("{:04}-{:04}", first.index, kept.back()->launch.index);
        projects.paths.push_back(pathFrom(folder.keepAs(name), stem + ".klathe"));
        for (const CapturedLaunch* each : kept)
            projects.pathOfLaunch[each->launch.index] = projects.paths.back();
    } catch (const Error& error) {
        if (error.status() == Status::Cancelled)
            throw;
        for (const CapturedLaunch& each : launches)
            skip(each, error);
        if (isFailureToWrite(error) && report.status == Status::Ok)
            report.fail(error);
    }
}

} // namespace kernlathe
