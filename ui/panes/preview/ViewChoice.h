#pragma once

#include "ui/panes/preview/Plot.h"
#include "ui/panes/preview/PreviewItems.h"

namespace kernlathe::ui {

/// How some data is shown.
struct ViewChoice {
    ViewKind kind = ViewKind::Table;
    /// Indices into the element's leaves. Without `vertical`, all numbers are shown, up to four.
    size_t horizontal = 0;
    std::optional<size_t> vertical;

    bool operator==(const ViewChoice&) const = default;
};

bool suits(ViewKind kind, const Shape& shape);

/// What is chosen unasked.
ViewKind usualViewOf(const Shape& shape);

/// What the table [view.NAME] says, which may be null. The usual choice stands in for what does not suit the shape.
ViewChoice viewChoiceOf(const Value* table, const Shape& shape);
Value tableOf(const ViewChoice& choice, const Shape& shape);

/// Unset for a picture or a table. Of data with three dimensions, it has one slice.
std::optional<Plot> plotOf(const ViewChoice& choice, const PreviewItem& item,
                           const std::optional<PreviewItem>& reference, uint64_t slice);

} // namespace kernlathe::ui
