#include "core/model/Workaround.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>

namespace kernlathe {

std::string_view idOf(Workaround workaround)
{
    return workaroundIds.at(static_cast<size_t>(workaround));
}

Workaround workaroundNamed(std::string_view id, const Place& place)
{
    const auto* found = std::ranges::find(workaroundIds, lowered(trimmed(id)));
    if (found == workaroundIds.end())
        refuse(place, "there is no workaround '{}'. {}", excerpt(id),
               suggestion(id, {workaroundIds.begin(), workaroundIds.end()}));
    return static_cast<Workaround>(found - workaroundIds.begin());
}

std::vector<Workaround> allWorkarounds()
{
    std::vector<Workaround> all(workaroundIds.size());
    for (size_t i = 0; i < all.size(); ++i)
        all[i] = static_cast<Workaround>(i);
    return all;
}

void Switches::set(std::string_view id, Switch position, const Place& place)
{
    if (lowered(trimmed(id)) == "all")
        m_all = position;
    else
        m_named[workaroundNamed(id, place)] = position;
}

Switch Switches::of(Workaround workaround) const
{
    const auto named = m_named.find(workaround);
    return named != m_named.end() ? named->second : m_all.value_or(Switch::Auto);
}

Switches Switches::under(const Switches& stronger) const
{
    Switches both = stronger;
    if (!stronger.m_all) {
        both.m_all = m_all;
        both.m_named.insert(m_named.begin(), m_named.end());
    }
    return both;
}

} // namespace kernlathe
