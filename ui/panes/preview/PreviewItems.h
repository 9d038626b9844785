#pragma once

#include "core/model/Report.h"

#include <QCoreApplication>

namespace kernlathe::ui {

/// Data that can be shown. It never changes.
struct PreviewItem {
    QString title;
    std::string name;
    Array array;
    bool isResult = false;
    std::string device; ///< Of the results of another device.
};

/// All the data that the preview has to offer: inputs, the last results, and what to compare them with.
class PreviewItems {
public:
    /// Returns whether they differ from those before.
    bool setInputs(const std::map<std::string, Array>& inputs);

    /// `order` has the names of the data in the order in which it is written.
    void addRun(const Report& report, const std::vector<std::string>& order);

    /// Inputs, and then results.
    std::vector<PreviewItem> all() const;

    /// Of the same size: its expectation, its last run, other devices' runs, and other data.
    std::vector<PreviewItem> referencesFor(const PreviewItem& item) const;

private:
    using Arrays = std::map<std::string, Array>;

    Arrays m_inputs;
    Arrays m_results;
    Arrays m_expected;
    Arrays m_earlier;
    std::map<std::string, Arrays> m_byDevice;
    std::string m_device;
    std::vector<std::string> m_order;

    Q_DECLARE_TR_FUNCTIONS(PreviewItems)
};

} // namespace kernlathe::ui
