// Making the drawing of a document, which is done off the GUI thread.
#pragma once

#include <QFont>
#include <QRectF>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/layout/arrange.h"
#include "core/layout/fold.h"
#include "views/workspace/selection.h"

namespace traceglass {

/// It never changes, so threads may share it.
struct Drawing {
    std::shared_ptr<const Document> document;
    std::shared_ptr<const Outline> outline;
    Openness open;
    Graph graph;
};

/// Opens or closes some groups.
using Refold = std::function<void(const Outline&, Openness&)>;

class Drafter {
public:
    /// Applies `changes` to what is open in `last`, or if that is null in the first picture. Calls
    /// take turns. Returns null if `stop` is requested.
    std::shared_ptr<const Drawing> draw(const std::shared_ptr<const Document>& document,
                                        const Drawing* last, const std::vector<Refold>& changes,
                                        const std::stop_token& stop);

    /// Returns once the call that is running, if any, has.
    void wait();

private:
    std::mutex mutex_;
    std::optional<Placer> placer_;
};

/// The step or group that must be shown for `selection` to be; neither if it always is.
Member memberOf(const Outline& outline, const Selection& selection);

/// The node that is or hides `selection`; none if it is not drawn.
NodeId nodeOf(const Drawing& drawing, const Selection& selection);

/// What a click on a node selects.
Selection selectionOf(const Drawing& drawing, NodeId id);

/// Its widths are in proportion at every zoom.
QFont graphFont(TextStyle style);

inline QRectF toQt(const Rect& rect) {
    return {rect.x, rect.y, rect.width, rect.height};
}

}  // namespace traceglass
