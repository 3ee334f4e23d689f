#include "views/tensor/histogram_view.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "views/tensor/color_scale.h"
#include "views/tensor/descriptions.h"
#include "views/theme/theme.h"

namespace traceglass {
namespace {

constexpr int kScaleHeight = 5;

}  // namespace

HistogramView::HistogramView() {
    setAccessibleName(tr("Histogram"));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
}

void HistogramView::setContents(const Contents& contents) {
    counts_ = contents.histogram;
    statistics_ = contents.statistics.value_or(Statistics());
    setVisible(!counts_.empty());
    update();
}

double HistogramView::valueAt(double share) const {
    return std::lerp(statistics_.min, statistics_.max, share);
}

bool HistogramView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto bins = static_cast<double>(counts_.size());
    const int bin = std::clamp(help->x() * bins / width(), 0.0, bins - 1);
    QToolTip::showText(
        help->globalPos(),
        tr("%L1 from %2 to %3")
            .arg(counts_[bin])
            .arg(briefNumber(valueAt(bin / bins)), briefNumber(valueAt((bin + 1) / bins))),
        this);
    return true;
}

void HistogramView::paintEvent(QPaintEvent* /*event*/) {
    const Colors& colors = theme().colors();
    QPainter painter(this);
    const int floor = height() - kScaleHeight - 2;
    const auto tallest = static_cast<double>(std::max<std::int64_t>(std::ranges::max(counts_), 1));
    const int bins = static_cast<int>(counts_.size());
    for (int bin = 0; bin < bins; ++bin) {
        const int left = bin * (width() + 1) / bins;
        const int right = (bin + 1) * (width() + 1) / bins - 1;
        const int bar = std::ceil(floor * std::sqrt(counts_[bin] / tallest));
        painter.fillRect(left, floor - bar, right - left, bar,
                         blend(colors.accent.line, colors.faintText, 0.45));
    }
    const ColorScale scale(statistics_);
    for (int x = 0; x < width(); ++x) {
        painter.fillRect(x, height() - kScaleHeight, 1, kScaleHeight,
                         scale.color(valueAt((x + 0.5) / width())));
    }
}

}  // namespace traceglass
