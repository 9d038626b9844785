#include "core/model/Programs.h"

#include "core/base/Text.h"

#include <algorithm>

namespace kernlathe {
namespace {

constexpr std::string_view programHeading = "\n// ---- Kernlathe builds what follows as the program ";

template <typename T>
void addAll(std::vector<T>& to, const std::vector<T>& more)
{
    to.insert(to.end(), more.begin(), more.end());
}

/// What two programs declare at one place, as in a header that they share, is renamed as one thing.
void addNames(std::vector<NameUses>& all, const std::vector<NameUses>& more)
{
    for (const NameUses& each : more) {
        const auto isShared = [&](const Place& place) {
            return !place.file.empty() && std::ranges::count(each.places, place) > 0;
        };
        const auto same = std::ranges::find_if(all, [&](const NameUses& known) {
            return known.name == each.name && std::ranges::any_of(known.places, isShared);
        });
        if (same == all.end()) {
            all.push_back(each);
            continue;
        }
        for (const Place& place : each.places) {
            if (std::ranges::count(same->places, place) == 0)
                same->places.push_back(place);
        }
    }
}

void addPart(Program& whole, Program part, const std::string& name)
{
    part.code.name = part.sources.name = name;
    whole.code.further.push_back(part.code);
    whole.sources.further.push_back(part.sources);
    for (Kernel kernel : part.kernels) {
        kernel.name = qualifiedName(name, kernel.name);
        whole.kernels.push_back(std::move(kernel));
    }
    for (const auto& [spelling, type] : part.types) {
        if (whole.types.try_emplace(spelling, type).first->second != type)
            whole.types[qualifiedName(name, spelling)] = type;
    }
    whole.stamps.insert(part.stamps.begin(), part.stamps.end());
    merge(whole.diagnostics, part.diagnostics);
    addAll(whole.symbols, part.symbols);
    addAll(whole.relaidTypes, part.relaidTypes);
    addNames(whole.names, part.names);
    // A line of a shared file is left out only if each program leaves it out.
    const auto isRead = [](const Program& program, const Place& place) {
        return program.stamps.contains(place.file) && std::ranges::count(program.inactive, place) == 0;
    };
    std::erase_if(whole.inactive, [&](const Place& place) { return isRead(part, place); });
    if (!whole.doubt)
        whole.doubt = part.doubt;
    whole.further.push_back(std::move(part));
}

} // namespace

std::string qualifiedName(std::string_view program, std::string_view kernel)
{
    return program.empty() ? std::string(kernel) : std::string(program).append(".").append(kernel);
}

std::string_view programNameIn(std::string_view qualified)
{
    const size_t dot = qualified.find('.');
    return qualified.substr(0, dot == npos ? 0 : dot);
}

std::string_view kernelNameIn(std::string_view qualified)
{
    return qualified.substr(qualified.find('.') + 1);
}

size_t partWith(const Code& code, std::string_view qualified)
{
    const Code* found = findNamed(code.further, programNameIn(qualified));
    return found ? static_cast<size_t>(found - code.further.data()) + 1 : 0;
}

bool hasSource(const Code& code)
{
    return std::ranges::any_of(partsOf(code), [](const Code* part) { return !part->text.empty(); });
}

std::string textOfAll(const Code& code)
{
    std::string text;
    for (const Code* part : partsOf(code)) {
        if (part != &code)
            text.append(programHeading).append(part->name).append("\n");
        text += part->form == Code::Form::Source ? part->text : "";
    }
    return text;
}

std::string_view textOfPart(std::string_view all, std::string_view program)
{
    if (!program.empty()) {
        const std::string heading = std::string(programHeading).append(program).append("\n");
        const size_t at = all.find(heading);
        all.remove_prefix(at == npos ? all.size() : at + heading.size());
    }
    return all.substr(0, all.find(programHeading));
}

void replacePart(Code& part, Code code)
{
    code.name = std::move(part.name);
    code.further = std::move(part.further);
    part = std::move(code);
}

std::shared_ptr<const Program> readParts(const Sources& sources,
                                         const std::function<std::shared_ptr<const Program>(const Sources&)>& read)
{
    if (sources.further.empty())
        return read(sources);
    Program whole = *read(alone(sources));
    for (const Sources& own : sources.further) {
        Sources part = alone(sources);
        part.files = own.files;
        part.includeFolders = own.includeFolders;
        part.defines = own.defines;
        part.options = own.options;
        part.standard = own.standard;
        part.binaries = own.binaries;
        addPart(whole, *read(part), own.name);
    }
    return std::make_shared<const Program>(std::move(whole));
}

} // namespace kernlathe
