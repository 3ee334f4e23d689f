// A histogram above the scale of colours that the heatmap and the table use.
#pragma once

#include <QWidget>
#include <cstdint>
#include <vector>

#include "views/tensor/contents.h"

namespace traceglass {

/// Heights go by the square root of the counts, so that a spike at zero does not flatten the rest.
class HistogramView : public QWidget {
public:
    HistogramView();

    /// Hides itself if the contents have no histogram.
    void setContents(const Contents& contents);

    QSize sizeHint() const override { return {200, 64}; }
    QSize minimumSizeHint() const override { return {100, 40}; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    double valueAt(double share) const;

    std::vector<std::int64_t> counts_;
    Statistics statistics_;
};

}  // namespace traceglass
