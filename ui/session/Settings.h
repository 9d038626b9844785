#pragma once

#include <QVariant>

class QWidget;

namespace kernlathe::ui {

/// Writes one of the window's settings at once. If that fails, the file stays as it was, and the status bar above
/// `from` and the log say why.
void keepSetting(QWidget& from, const QString& key, const QVariant& value);

} // namespace kernlathe::ui
