#include "ui/panes/preview/PreviewItems.h"

#include "ui/widgets/Text.h"

namespace kernlathe::ui {

bool PreviewItems::setInputs(const Arrays& inputs)
{
    const bool areSame = std::ranges::equal(inputs, m_inputs, [](const auto& one, const auto& other) {
        return one.first == other.first && one.second.memory == other.second.memory &&
               one.second.shape == other.second.shape;
    });
    m_inputs = inputs;
    return !areSame;
}

void PreviewItems::addRun(const Report& report, const std::vector<std::string>& order)
{
    m_earlier = std::exchange(m_results, report.outputs);
    m_expected = report.expected;
    m_device = report.deviceTitle();
    m_byDevice[m_device] = m_results;
    m_order = order;
}

std::vector<PreviewItem> PreviewItems::all() const
{
    std::vector<PreviewItem> items;
    items.reserve(m_inputs.size() + m_results.size());
    for (const auto& [name, array] : m_inputs)
        items.push_back({tr("%1 (input)").arg(toQt(name)), name, array});
    for (const auto& [name, array] : m_results)
        items.push_back({tr("%1 (result)").arg(toQt(name)), name, array, true});
    std::ranges::stable_sort(items, {}, [&](const PreviewItem& each) {
        return std::pair(each.isResult, std::ranges::find(m_order, each.name));
    });
    return items;
}

std::vector<PreviewItem> PreviewItems::referencesFor(const PreviewItem& item) const
{
    std::vector<PreviewItem> references = all();
    const auto add = [&](const QString& title, const Arrays& arrays, const std::string& device = "") {
        if (const auto found = arrays.find(item.name); item.isResult && found != arrays.end())
            references.push_back({title, item.name, found->second, false, device});
    };
    add(tr("the expectation"), m_expected);
    add(tr("the last run"), m_earlier);
    for (const auto& [device, results] : m_byDevice) {
        if (device != m_device)
            add(toQt(device), results, device);
    }
    std::erase_if(references, [&](const PreviewItem& each) {
        return each.title == item.title || each.array.shape.extent != item.array.shape.extent;
    });
    return references;
}

} // namespace kernlathe::ui
