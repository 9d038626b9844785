// The rows of the Arguments pane for [params].

#include "core/project/edit/Editing.h"
#include "ui/panes/arguments/ArgumentsPane.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QLineEdit>
#include <QSlider>
#include <QWheelEvent>

#include <cmath>

namespace kernlathe::ui {
namespace {

/// The wheel scrolls the form.
class FormSlider final : public QSlider {
public:
    using QSlider::QSlider;

protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

/// The given step, or else a round number of which 100 to 1,000 span the range.
double stepOf(const ParameterRange& range)
{
    const double span = range.greatest - range.least;
    const double round = span > 0 ? std::pow(10.0, std::floor(std::log10(span / 100))) : 1;
    return std::max(range.step > 0 ? range.step : std::max(round, range.isWhole ? 1.0 : 0.0), span / 1e9);
}

Path valuePathOf(const Value& root, const std::string& parameter)
{
    const Value* found = root.find(Path{key::params, parameter});
    return found && found->isTable() ? Path{key::params, parameter, key::value} : Path{key::params, parameter};
}

} // namespace

void ArgumentsPane::addParameters()
{
    if (root().membersOf(key::params).empty())
        return;
    QTreeWidgetItem* group = addRow(nullptr, {tr("Parameters")});
    group->setFirstColumnSpanned(true);
    for (const Value& parameter : root().membersOf(key::params)) {
        const std::string name = parameter.name;
        const Path path{key::params, name};
        QLineEdit* value = boundField(
            nameOf(path), "0", [this, name] { return textAt(valuePathOf(root(), name)); },
            [this, name](const QString& text) {
                document().set(valuePathOf(root(), name), valueOf(text).value_or(Value::ofSize(0)));
            });
        QWidget* slider = sliderFor(name);
        QWidget* field = sideBySide(this, {slider, value});
        qobject_cast<QBoxLayout*>(field->layout())->setStretch(0, 2);
        QTreeWidgetItem* row = addRow(group, {toQt(name)}, field, false);
        onReload([this, row, name] { row->setText(1, isUnused(name) ? tr("unused") : QString()); });

        addRow(row, {tr("Name")},
               sideBySide(this, {nameField(path), button({nameOf(path) + ".remove", tr("Remove %1").arg(toQt(name)),
                                                          [this, path] { document().set(path, std::nullopt); }},
                                                         "remove")}));
        for (const auto& [key, title, placeholder] : {std::tuple(key::min, tr("Least"), tr("for a slider")),
                                                      std::tuple(key::max, tr("Greatest"), tr("for a slider")),
                                                      std::tuple(key::step, tr("Step"), tr("automatic")),
                                                      std::tuple(key::tune, tr("Tune"), tr("values to try"))}) {
            const Path own = extended(path, key);
            const auto set = [this, path, own](const QString& text) {
                document().change(
                    [&](Project& project) {
                        if (const Value plain = *project.root.find(path); !plain.isTable())
                            project.root.set(extended(path, key::value), plain);
                        const std::optional<Value> typed = valueOf(text);
                        typed ? project.root.set(own, *typed) : project.root.erase(own);
                    },
                    nameOf(own).toStdString());
            };
            addRow(row, {title}, boundField(nameOf(own), placeholder, [this, own] { return textAt(own); }, set));
        }
    }
}

QWidget* ArgumentsPane::sliderFor(const std::string& parameter)
{
    auto* slider = new FormSlider(Qt::Horizontal, this);
    slider->setObjectName(nameOf({key::params, parameter, "slider"}));
    slider->setAccessibleName(toQt(parameter));
    slider->setFocusPolicy(Qt::StrongFocus);
    connect(slider, &QSlider::valueChanged, this, [this, parameter](int position) {
        const ParameterRange range = m_ranges[parameter];
        const double number = std::min(range.least + position * stepOf(range), range.greatest);
        // Twelve digits, so that 0.1 + 0.2 is saved as 0.3.
        const double tidy = std::abs(number) < stepOf(range) * 1e-6 ? 0 : QString::number(number, 'g', 12).toDouble();
        document().set(valuePathOf(root(), parameter),
                       Value::ofNumber(range.isWhole ? Number::ofSigned(std::llround(number)) : Number::ofReal(tidy)));
        session().scheduler.followChange();
    });
    connect(slider, &QSlider::sliderReleased, &document(), &Document::endMerging);
    onReload([this, slider, parameter] {
        const auto range = m_ranges.find(parameter);
        const Value* value = root().find(valuePathOf(root(), parameter));
        slider->setVisible(range != m_ranges.end() && std::isfinite(range->second.greatest - range->second.least));
        if (slider->isHidden() || slider->isSliderDown() || !value)
            return;
        const auto positionOf = [&](double number) {
            const double within = std::clamp(number, range->second.least, range->second.greatest);
            return qRound((within - range->second.least) / stepOf(range->second));
        };
        const QSignalBlocker quiet(slider);
        slider->setRange(0, positionOf(range->second.greatest));
        slider->setPageStep(std::max(slider->maximum() / 10, 1));
        if (value->kind == Value::Kind::Number && std::isfinite(value->number.asReal()))
            slider->setValue(positionOf(value->number.asReal()));
    });
    return slider;
}

} // namespace kernlathe::ui
