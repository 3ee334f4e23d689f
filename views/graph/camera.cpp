#include "views/graph/camera.h"

#include <algorithm>
#include <cmath>

namespace traceglass {
namespace {

constexpr double kMargin = 10;
constexpr double kKeptInView = 60;
constexpr double kLegibleScale = 0.72;
constexpr double kComfortableScale = 0.9;
constexpr double kMaxScale = 4;

/// The middle nearest to `wanted` of a view `extent` long that stays between `low` and `high`.
double confine(double wanted, double extent, double low, double high) {
    return high - low <= extent ? (low + high) / 2
                                : std::clamp(wanted, low + extent / 2, high - extent / 2);
}

}  // namespace

QTransform Camera::transform() const {
    return {scale_, 0, 0, scale_, std::round(shift_.x()), std::round(shift_.y())};
}

void Camera::pin(const QPointF& point, const QPointF& onScreen) {
    shift_ = onScreen - point * scale_;
}

void Camera::centreOn(const QPointF& point) {
    pin(point, screenCentre());
    pan({});
}

void Camera::pan(const QPointF& onScreen) {
    const auto limit = [](double shift, double graph, double screen) {
        const double kept = std::min({kKeptInView, graph, screen});
        return std::max(kept - graph, std::min(shift, screen - kept));
    };
    shift_ = {limit(shift_.x() + onScreen.x(), bounds_.width() * scale_, screen_.width()),
              limit(shift_.y() + onScreen.y(), bounds_.height() * scale_, screen_.height())};
}

void Camera::zoom(double factor, const QPointF& onScreen) {
    const QPointF point = toGraph(onScreen);
    const double least = std::min({scaleToFit(bounds_), 0.25, scale_});
    scale_ = std::clamp(scale_ * factor, least, kMaxScale);
    pin(point, onScreen);
    pan({});
}

void Camera::fit() {
    scale_ = scaleToFit(bounds_);
    centreOn(bounds_.center());
}

void Camera::frame(const QRectF& focus, const QRectF& fallback) {
    if (scaleToFit(bounds_) >= kLegibleScale) {
        fit();
        return;
    }
    const QRectF area = scaleToFit(focus) >= kLegibleScale ? focus : fallback;
    scale_ = std::clamp(scaleToFit(area), kLegibleScale, kComfortableScale);
    settleOn(area);
}

void Camera::reveal(const QRectF& area) {
    if (scale_ < kLegibleScale / 1.5) {
        scale_ = kComfortableScale;
    } else if (const QRectF seen = view();
               seen.contains(QRectF(area.topLeft(), area.size().boundedTo(seen.size() / 2)))) {
        return;
    }
    settleOn(area);
}

double Camera::scaleToFit(const QRectF& area) const {
    const auto ratio = [](double screen, double graph) {
        return std::max(screen - 2 * kMargin, 1.0) / std::max(graph, 1.0);
    };
    return std::min(
        {ratio(screen_.width(), area.width()), ratio(screen_.height(), area.height()), 1.0});
}

void Camera::settleOn(const QRectF& area) {
    const QSizeF seen = (screen_ - QSizeF(2 * kMargin, 2 * kMargin)) / scale_;
    const QPointF wanted = QRectF(area.topLeft(), area.size().boundedTo(seen)).center();
    centreOn({confine(wanted.x(), seen.width(), bounds_.left(), bounds_.right()),
              confine(wanted.y(), seen.height(), bounds_.top(), bounds_.bottom())});
}

}  // namespace traceglass
