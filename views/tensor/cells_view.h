// The table of a tensor's elements.
#pragma once

#include <QTableView>

#include "views/tensor/cells_model.h"

namespace traceglass {

class CellsView : public QTableView {
public:
    explicit CellsView(CellsModel& cells);

    /// Sizes the columns for the model's cells, the widest of which is about `letters` long.
    void fitCells(int letters);

    QSize sizeHint() const override { return minimumSizeHint(); }
    QSize minimumSizeHint() const override;

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void shareWidth();

    int narrowest_ = 1;
};

}  // namespace traceglass
