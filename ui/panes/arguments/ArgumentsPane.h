#pragma once

#include "ui/forms/ValueForm.h"

namespace kernlathe::ui {

/// The parameters of the project, and its steps, each with a form that is made from its kernel's signature.
class ArgumentsPane : public ValueForm {
    Q_OBJECT

public:
    explicit ArgumentsPane(const Workbench& workbench);

private:
    /// An outline without a program empties the pane.
    void showOutline(const Outline& outline);
    void refresh();
    void addStep(const Path& list);

    // ParameterRows.cpp
    void addParameters();
    QWidget* sliderFor(const std::string& parameter);

    // StepRows.cpp
    void addSteps(QTreeWidgetItem* parent, const Path& list);
    void addLaunch(QTreeWidgetItem* row, const Path& step);
    void addWrites(QTreeWidgetItem* row, const Path& step);
    QWidget* restField(const Path& step);
    void addRepetition(QTreeWidgetItem* row, const Path& step);
    void addSplit(QTreeWidgetItem* row, const Path& step);
    std::vector<Command> additionsTo(const Path& list);
    QWidget* stepMenu(const Path& step, const Path& list);
    QWidget* kernelField(const Path& step);

    // ArgumentRows.cpp
    void addArgument(QTreeWidgetItem* step, const Parameter& parameter, const Path& path);
    QTreeWidgetItem* addValue(QTreeWidgetItem* parent, const QStringList& texts, const Type& type, const Path& path,
                              const QString& placeholder);
    void addFields(QTreeWidgetItem* row, const Type& record, const Path& path, uint64_t offset);
    QWidget* numberField(const Path& path, Scalar scalar, const QString& placeholder);
    /// Offers the sizes of all data for an integer.
    QWidget* sizesMenu(const Path& path);
    QWidget* lanesField(const Path& path, const Type& vector, const QString& placeholder);
    QWidget* dataField(const Path& path, const Parameter& parameter);
    QWidget* offsetField(const Path& path);
    /// What the step's `rest` gives the argument at that path, in words; "needed" if nothing.
    QString placeholderFor(const Path& path, const Parameter& parameter) const;
    void chooseFileFor(const Path& argument);

    const Kernel* kernelOf(const Path& step) const;
    std::string outlineOfSteps(const Path& list) const;

    std::shared_ptr<const Program> m_program;
    std::map<std::string, ParameterRange> m_ranges;
    std::optional<Device> m_device;
    Choice m_tuned; ///< What the last run took from the tuner.
};

} // namespace kernlathe::ui
