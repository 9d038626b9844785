#pragma once

#include "core/tasks/trace/Stepping.h"
#include "core/tasks/trace/Trace.h"
#include "ui/session/Problems.h"

#include <QObject>

namespace kernlathe::ui {

class Session;

/// The work-item that is being debugged, and the line that the user has stepped to. It records that work-item again
/// after each edit, and in each frame that the user stops at.
class Debugger : public QObject {
    Q_OBJECT

public:
    using Target = decltype(TraceRequest::target);

    explicit Debugger(Session& session);

    /// With a `line`, the user starts at its first event that has a problem, or else at its first.
    void start(Target target, const std::optional<Device>& otherDevice = {}, const Place& line = {});
    /// Of the results that are on show.
    void startAtElement(const std::string& data, uint64_t index, const std::string& otherDevice = "");
    void goToNeighbour(size_t dimension, int distance);
    void goToWriterOf(const TracedAccess& read);
    /// To the work-item before the last goToWriterOf().
    void goBack();
    bool canGoBack() const { return !m_readers.empty(); }
    void end();

    void step(Stride stride, Direction direction);
    /// To the next event on one of these lines, whose paths are canonical. With `orToEnd`, it goes as far as it can.
    void runTo(const std::vector<Place>& lines, Direction direction, bool orToEnd);
    void goTo(size_t event);

    /// Null unless a work-item is being debugged.
    const Trace* trace() const { return m_shown.result ? &m_shown.result->trace : nullptr; }
    /// Whether there is one, and it belongs to the project as it is.
    bool isCurrent() const;
    size_t position() const { return m_shown.position; }
    /// What there is to say about the event at the position.
    std::string remark() const;
    /// With a canonical path.
    Place placeOf(const Event& event) const;

    /// Notes where Debug on the problem with that message is to start.
    void offerFor(const std::string& message, Target target) { m_offers.insert_or_assign(message, std::move(target)); }
    const Target* offerFor(const std::string& message) const;

Q_SIGNALS:
    void changed();
    /// The position has moved, and the user should see it.
    void moved();

private:
    /// All that a record depends on.
    struct Version {
        uint64_t editCount = 0;
        uint64_t frame = 0;
        Mouse mouse;

        bool operator==(const Version&) const = default;
    };
    struct Shown {
        std::shared_ptr<const TraceResult> result;
        CanonicalPaths paths;
        size_t position = 0;
        Version version;
        std::optional<Device> otherDevice;
    };
    /// Finds the event to start at.
    using Locator = std::function<size_t(const TraceResult&)>;

    void record(Target target, const std::optional<Device>& otherDevice, const Locator& locate, bool isFromReader);
    /// The same line and round, as far as another record has them.
    Locator samePlace() const;
    Version version() const;
    void announce();

    Session& m_session;
    Shown m_shown;
    std::vector<Shown> m_readers;
    Version m_askedVersion;
    bool m_isShownStale = false;
    uint64_t m_asked = 0; ///< Only the answer to the last request is shown.
    std::map<std::string, Target> m_offers;
};

} // namespace kernlathe::ui
