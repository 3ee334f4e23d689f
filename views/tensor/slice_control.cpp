#include "views/tensor/slice_control.h"

#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <algorithm>
#include <limits>

#include "core/tensor/error.h"
#include "views/controls/callout.h"
#include "views/controls/markup.h"
#include "views/theme/theme.h"

namespace traceglass {

SliceControl::SliceControl(QWidget* beside)
    : text_(new QLineEdit), error_(new Callout(Callout::Shape::Box, tr("Slice error"))) {
    text_->setAccessibleName(tr("Slice"));
    text_->setToolTip(tr("The slice to show, as in NumPy: [0, -1, :, 4:8]"));
    text_->setFont(Theme::monospace());
    connect(text_, &QLineEdit::returnPressed, this, &SliceControl::readText);
    auto* row = new QHBoxLayout;
    row->addWidget(text_, 1);
    row->addWidget(beside, 0, Qt::AlignLeft);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(row);
    column->addWidget(error_);
    makeSliders();
    showText();
}

bool SliceControl::setSizes(const Dims& sizes) {
    const bool same = sizes == sizes_;
    if (!same) {
        sizes_ = sizes;
        slice_ = TensorSlice::initial(sizes);
        makeSliders();
    }
    showText();
    return same;
}

void SliceControl::moveTo(const Dims& index) {
    slice_ = TensorSlice::initial(sizes_);
    for (std::size_t dim = 0; dim < index.size(); ++dim) {
        TensorSlice::Axis& axis = slice_.axes[dim];
        axis.start = std::max<std::int64_t>(index[dim] + 1 - axis.length, 0);
    }
    makeSliders();
    showText();
}

void SliceControl::readText() {
    try {
        slice_ = TensorSlice::parse(text_->text().toStdString(), sizes_);
    } catch (const Error& error) {
        error_->display(Severity::Error, markup::styled("small", markup::sentence(error.what())));
        return;
    }
    makeSliders();
    showText();
    emit changed();
}

void SliceControl::showText() {
    text_->setText(QString::fromStdString(slice_.text(sizes_)));
    text_->setVisible(std::ranges::any_of(sizes_, [](std::int64_t size) { return size > 1; }));
    error_->hide();
}

void SliceControl::makeSliders() {
    if (sliders_) {
        delete sliders_->parentWidget();
    }
    auto* holder = new QWidget;
    sliders_ = new QGridLayout(holder);
    sliders_->setContentsMargins({});
    sliders_->setVerticalSpacing(2);
    for (int dim = 0; dim < std::ssize(sizes_); ++dim) {
        if (!slice_.axes[dim].kept && sizes_[dim] > 1) {
            addSlider(dim);
        }
    }
    layout()->addWidget(holder);
    holder->setVisible(sliders_->count() > 0);
}

void SliceControl::addSlider(int dim) {
    auto* name = new QLabel(tr("dim %1").arg(dim));
    auto* range = new QLabel(QString("0–%1").arg(sizes_[dim] - 1));
    name->setObjectName("caption");
    range->setObjectName("caption");
    auto* slider = new QSlider(Qt::Horizontal);
    slider->setAccessibleName(tr("Index along dimension %1").arg(dim));
    constexpr std::int64_t kLargest = std::numeric_limits<int>::max();
    slider->setMaximum(std::min(sizes_[dim] - 1, kLargest));
    slider->setPageStep(std::max(slider->maximum() / 10, 1));
    slider->setValue(std::min(slice_.axes[dim].start, kLargest));
    connect(slider, &QSlider::valueChanged, this, [this, dim](int index) {
        slice_.axes[dim].start = index;
        showText();
        emit changed();
    });
    sliders_->addWidget(name, dim, 0);
    sliders_->addWidget(slider, dim, 1);
    sliders_->addWidget(range, dim, 2);
}

}  // namespace traceglass
