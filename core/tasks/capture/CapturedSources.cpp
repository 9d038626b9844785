#include "core/tasks/capture/CapturedSources.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/Recovery.h"
#include "core/model/BuildOptions.h"
#include "core/project/import/ProjectBuilder.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace kernlathe {
namespace {

bool liesWithin(const std::filesystem::path& path, const std::filesystem::path& folder)
{
    const std::filesystem::path relative = path.lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

/// Whether the sources or the options have that text in them.
bool mentions(const spool::Program& program, const std::string& text)
{
    const auto hasIt = [&](const spool::File& file) { return file.text.find(text) != npos; };
    return std::ranges::any_of(program.includes, hasIt) ||
           std::ranges::any_of(program.units, [&](const spool::Unit& unit) {
               return unit.text.find(text) != npos || std::ranges::any_of(unit.headers, hasIt) ||
                      std::ranges::any_of(optionWords(unit.options), [&](const std::string& word) {
                          return word.starts_with("-D") && word.find(text) != npos;
                      });
           });
}

void writeWithFolder(const std::string& path, std::string_view bytes)
{
    FileWriter writer(Durability::Result);
    writer.makeFolder(folderOf(path));
    writer.add(path, bytes);
    writer.commit();
}

/// Directives that turn one set of macros into another.
std::string changeOfDefines(const std::vector<Define>& from, const std::vector<Define>& to)
{
    std::string text;
    for (const Define& each : from) {
        if (std::ranges::count(to, each) == 0)
            text += fmt::format("#undef {}\n", each.name.substr(0, each.name.find('(')));
    }
    for (const Define& each : to) {
        if (std::ranges::count(from, each) == 0)
            text += fmt::format("#define {} {}\n", each.name, each.value);
    }
    return text;
}

/// A macro that is a plain integer reads better as one.
void writeIntegersPlainly(Value& table)
{
    for (const std::string& name : namesOf(table.membersOf(key::defines))) {
        const std::string& text = table.find(Path{key::defines, name})->text;
        int64_t number = 0;
        if (std::from_chars(text.data(), text.data() + text.size(), number); std::to_string(number) == text)
            table.set({key::defines, name}, Value::ofNumber(Number::ofSigned(number)));
    }
}

} // namespace

std::string CapturedIds::text() const
{
    return fmt::format("{:016x}-{:016x}", source, options);
}

CapturedIds CapturedIds::from(const Value& value)
{
    CapturedIds ids;
    const std::vector<std::string_view> words = split(value.asText(), "-");
    for (size_t i = 0; i < words.size() && i < 2; ++i)
        std::from_chars(words[i].data(), words[i].data() + words[i].size(), i == 0 ? ids.source : ids.options, 16);
    if (ids.text() != value.text)
        refuse(value.place(), "'captured' has been changed. It must stay as the capture wrote it.");
    return ids;
}

std::string CapturedSources::writeText(const std::string& name, const std::string& ending, const std::string& text,
                                       const spool::Program& program)
{
    if (const auto known = m_paths.find(text); known != m_paths.end())
        return known->second;
    // A source may be nothing but an include of a file that is named after its kernel.
    std::string file = name + ending;
    const auto isIncluded = [&] { return mentions(program, file + "\"") || mentions(program, file + ">"); };
    for (int number = 2; isIncluded() || std::filesystem::exists(pathFrom(m_folder, file)); ++number)
        file = fmt::format("{}-{}{}", name, number, ending);
    writeFile(pathFrom(m_folder, file), text);
    return m_paths[text] = pathFrom(m_folder, file);
}

Sources CapturedSources::writeUnits(const spool::Program& program, const std::string& name)
{
    Sources sources;
    if (program.form != spool::Program::Form::Source) {
        const bool isSpir = program.form == spool::Program::Form::Spir;
        sources.binaries = {writeText(name, isSpir ? ".bc" : ".spv", program.units.at(0).text, program)};
        return sources;
    }
    std::vector<Define> current;
    for (const spool::Unit& unit : program.units) {
        Sources own;
        withErrorPlace({}, "its build options", [&] { addOptions(unit.options, program.folder, {}, own); });
        if (&unit == program.units.data()) {
            sources = own;
        } else if (own.options != sources.options || own.standard != sources.standard) {
            refuse({}, "its program is linked from parts with different options, and a project builds them as one.");
        } else {
            sources.includeFolders.insert(sources.includeFolders.end(), own.includeFolders.begin(),
                                          own.includeFolders.end());
            if (const std::string change = changeOfDefines(current, own.defines); !change.empty())
                sources.files.push_back(writeText(name + "-defines", ".h", change, program));
        }
        current = own.defines;
        sources.files.push_back(writeText(name, ".cl", unit.text, program));
    }
    for (const std::string& option : optionWords(program.linkOptions)) {
        if (option.starts_with("-cl-") && std::ranges::count(sources.options, option) == 0)
            sources.options.push_back(option);
    }
    return sources;
}

std::vector<std::string> CapturedSources::writeIncludes(const spool::Program& program, const Sources& sources,
                                                        const std::string& name, const std::optional<Device>& device)
{
    namespace fs = std::filesystem;
    if (sources.files.empty() || !mentions(program, "include"))
        return {};
    const auto freshFolder = [&](const std::string& stem) {
        return pathFrom(m_folder, fs::exists(pathFrom(m_folder, stem)) ? stem + "-" + name : stem);
    };
    std::vector<std::string> folders;
    const std::string headers = freshFolder("headers");
    for (const spool::Unit& unit : program.units) {
        for (const spool::File& header : unit.headers) {
            if (!liesWithin(pathFrom(headers, header.path), headers))
                refuse({}, "the name of its header '{}' leads out of the project's folder.", excerpt(header.path));
            writeWithFolder(pathFrom(headers, header.path), header.text);
            folders = {headers};
        }
    }

    // Clang finds out which files are needed, among those that the layer kept and those that are still there.
    std::vector<std::string> searched = sources.includeFolders;
    if (!program.folder.empty())
        searched.push_back(program.folder);
    Sources original = sources;
    original.includeFolders = folders;
    original.includeFolders.insert(original.includeFolders.end(), searched.begin(), searched.end());
    for (const spool::File& file : program.includes)
        original.unsaved[canonicalPath(file.path)] = file.text;
    std::map<fs::path, std::string> needed;
    for (const auto& [path, stamp] : m_context.runner().read(original, device, m_context.options)->stamps) {
        const auto kept = original.unsaved.find(canonicalPath(path));
        if (!liesWithin(path, m_folder) && (kept != original.unsaved.end() || fs::is_regular_file(path)))
            needed[fs::absolute(path).lexically_normal()] =
                kept != original.unsaved.end() ? kept->second : readSource(path);
    }
    if (needed.empty())
        return folders;

    // The copies keep their places below the deepest folder that holds them all, or below the root if the source may
    // name one by its whole path.
    const auto holdsAny = [&](const std::string& folder) {
        return std::ranges::any_of(needed, [&](const auto& file) { return liesWithin(file.first, folder); });
    };
    if (!mentions(program, "../"))
        std::erase_if(searched, std::not_fn(holdsAny));
    fs::path root = needed.begin()->first.parent_path();
    for (const auto& [path, text] : needed) {
        const std::string top = fmt::format("/{}/", std::next(path.begin())->string());
        const bool isNamedWhole = std::ranges::any_of(
            std::array{"\"", "<", "="}, [&](const char* before) { return mentions(program, before + top); });
        while (root.has_relative_path() && (isNamedWhole || !liesWithin(path, root)))
            root = root.parent_path();
    }
    for (const std::string& folder : searched) {
        while (root.has_relative_path() && !liesWithin(folder, root))
            root = root.parent_path();
    }
    const fs::path copies = freshFolder("include");
    const auto copyOf = [&](const fs::path& path) {
        return (copies / path.lexically_relative(root)).lexically_normal();
    };
    for (const auto& [path, text] : needed)
        writeWithFolder(copyOf(path), text);
    if (!root.has_relative_path())
        searched.push_back(root);
    for (const std::string& folder : searched) {
        fs::path copy = copyOf(folder);
        copy = copy.has_filename() ? copy : copy.parent_path();
        std::error_code ignored;
        fs::create_directories(copy, ignored);
        if (std::ranges::count(folders, copy.string()) == 0)
            folders.push_back(copy);
    }
    return folders;
}

std::shared_ptr<const Program> CapturedSources::read(Sources& sources, const std::optional<Device>& device) const
{
    Runner& runner = m_context.runner();
    const auto attempt = [&](Report& report) {
        std::shared_ptr<const Program> program;
        reporting(report, [&] {
            program = device ? runner.compile(sources, *device, report, m_context.options)
                             : runner.read(sources, device, m_context.options);
            merge(report.diagnostics, program->diagnostics);
        });
        throwIfStopped(m_context.options.stop);
        return hasErrors(report.diagnostics) ? nullptr : program;
    };
    Report first;
    std::shared_ptr<const Program> program = attempt(first);
    // Without -cl-std, some drivers compile OpenCL C 3.0.
    if (Report second; !program && sources.standard == 0 && (!device || device->version >= 300)) {
        sources.standard = 300;
        program = attempt(second);
    }
    if (program)
        return program;
    Diagnostic error = *firstError(first.diagnostics);
    if (!error.place.file.empty())
        error.place.file = std::filesystem::path(error.place.file).lexically_proximate(m_folder);
    refuse({}, "its source does not build here: {}", toString(error));
}

CapturedSources::Written CapturedSources::add(const spool::Program& program, const std::string& name,
                                              const std::optional<Device>& device)
{
    if (program.units.empty())
        refuse({}, "{}", program.obstacle.empty() ? spool::Damaged().what() : program.obstacle);
    Sources sources = writeUnits(program, name);
    sources.includeFolders = writeIncludes(program, sources, name, device);
    Written written{.program = read(sources, device)};
    for (std::vector<std::string>* paths : {&sources.files, &sources.includeFolders, &sources.binaries}) {
        for (std::string& path : *paths)
            path = std::filesystem::path(path).lexically_relative(m_folder);
    }
    written.table = tableOf(sources);
    writeIntegersPlainly(written.table);
    written.table.set({key::captured}, Value::ofText(CapturedIds{program.sourceId(), program.optionsId()}.text()));
    return written;
}

} // namespace kernlathe
