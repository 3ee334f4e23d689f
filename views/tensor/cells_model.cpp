#include "views/tensor/cells_model.h"

#include <utility>

#include <fmt/ranges.h>

#include "core/tensor/printing.h"

namespace traceglass {
namespace {

constexpr double kTint = 0.42;

}  // namespace

void CellsModel::setSlice(const Tensor& tensor, TensorSlice slice, const ColorScale& scale) {
    beginResetModel();
    plane_ = tensor.defined() ? tensor.with_window(slice.plane(tensor.window())) : Tensor();
    slice_ = std::move(slice);
    scale_ = scale;
    endResetModel();
}

QString CellsModel::placeOf(const QModelIndex& index) const {
    const Dims place = slice_.indexOf(index.row(), index.column());
    return QString::fromStdString(fmt::format("[{}]", fmt::join(place, ", ")));
}

int CellsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !plane_.defined() ? 0 : static_cast<int>(plane_.sizes()[0]);
}

int CellsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() || !plane_.defined() ? 0 : static_cast<int>(plane_.sizes()[1]);
}

QVariant CellsModel::data(const QModelIndex& index, int role) const {
    const auto element = [&] { return element_at(plane_, {index.row(), index.column()}); };
    switch (role) {
    case Qt::DisplayRole:
        return QString::fromStdString(short_text(element()));
    case Qt::EditRole:
    case Qt::ToolTipRole:
        return QString::fromStdString(exact_text(element(), plane_.dtype()));
    case Qt::BackgroundRole:
        return scale_.color(to_double(element()), kTint);
    default:
        return {};
    }
}

QVariant CellsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role == Qt::TextAlignmentRole) {
        return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
    }
    const int axis = orientation == Qt::Vertical ? slice_.rowAxis() : slice_.columnAxis();
    if (role != Qt::DisplayRole || axis < 0) {
        return {};
    }
    return QString::number(slice_.axes[axis].start + section);
}

}  // namespace traceglass
