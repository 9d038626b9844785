#pragma once

#include "core/model/Type.h"
#include "core/tasks/export/HostText.h"

#include <list>

namespace kernlathe {

/// The host program's declarations of the kernel's structs, with all padding written out and their layouts asserted.
class HostTypes {
public:
    /// A number within a value, and how to get to it: ".tint[1]", or "[\"tint\"][1]". A union's numbers are its bytes.
    struct Member {
        Leaf leaf;
        std::string path;
    };

    explicit HostTypes(HostText text) : m_text(text) {}

    /// A type of exactly that size. The structs within it are declared on first use.
    std::string spellingOf(const Type& type);
    std::vector<Member> membersOf(const Type& type);

    const std::string& declarations() const { return m_declarations; }

private:
    struct Record {
        Type type;
        std::string name;
        std::vector<std::string> fields;
    };

    const Record& declare(const Type& type);
    std::string arrayOf(const std::string& item, uint64_t count) const;
    void addMembers(const Type& type, uint64_t offset, const std::string& path, std::vector<Member>& members);

    HostText m_text;
    Identifiers m_names;
    std::list<Record> m_records;
    std::string m_declarations;
};

} // namespace kernlathe
