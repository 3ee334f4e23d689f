// A slice of a tensor as a table.
#pragma once

#include <QAbstractTableModel>

#include "core/tensor/tensor.h"
#include "views/tensor/color_scale.h"
#include "views/tensor/slice.h"

namespace traceglass {

class CellsModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// `tensor` has elements, or is undefined for an empty table.
    void setSlice(const Tensor& tensor, TensorSlice slice, const ColorScale& scale);

    /// The slice as a matrix; undefined while the table is empty.
    const Tensor& plane() const { return plane_; }
    const ColorScale& scale() const { return scale_; }

    /// The cell's place in the whole tensor: `[0, 2, 5]`.
    QString placeOf(const QModelIndex& index) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;

    /// The edit role is the exact value, and the display role may be rounded.
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Tensor plane_;
    TensorSlice slice_;
    ColorScale scale_;
};

}  // namespace traceglass
