#pragma once

#include <QLabel>

#include <string_view>

namespace kernlathe::ui {

inline QString toQt(std::string_view text)
{
    return QString::fromUtf8(text.data(), std::ssize(text));
}

/// The last part of a path, to show.
inline QString nameOfFile(std::string_view path)
{
    return toQt(path).section('/', -1);
}

/// Paths are bytes, and Qt keeps only those that are UTF-8.
inline bool isUtf8(std::string_view text)
{
    return QByteArrayView(text.data(), std::ssize(text)).isValidUtf8();
}

/// Throws an Error if Qt has replaced bytes of the path that are not UTF-8, since it would then name another file.
std::string pathFromQt(const QString& path);

/// A label that never takes a user's text for markup, and never makes its pane wider.
inline QLabel* plainLabel(QWidget* parent, const QString& name)
{
    auto* label = new QLabel(parent);
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return label;
}

/// For a tool tip, which would otherwise guess whether the text is markup.
inline QString plainTip(const QString& text)
{
    return text.isEmpty() ? text : "<p style='white-space: pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

/// For a menu, a button or a tab, where & marks a key.
inline QString plainCaption(QString text)
{
    return text.replace("&", "&&");
}

} // namespace kernlathe::ui
