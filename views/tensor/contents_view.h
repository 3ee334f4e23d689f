// A tensor's statistics and histogram, and one slice of it as a heatmap and a table.
#pragma once

#include <QWidget>

#include "views/tensor/contents.h"

namespace traceglass {

class Callout;
class CellsModel;
class CellsView;
class Heatmap;
class HistogramView;
class RichText;
class SliceControl;

class ContentsView : public QWidget {
public:
    /// `exportAction` gets a button.
    explicit ContentsView(QAction& exportAction);

    /// The slice and the cursor stay where they were if the sizes are the same as before.
    void setContents(Contents contents, ScalarType dtype);

    /// Puts the cursor on an element of the tensor that is shown.
    void showElement(const Dims& index);

    const Tensor& tensor() const { return contents_.tensor; }

private:
    void showSlice(bool keepCursor);
    void showCursor();

    Contents contents_;
    RichText* statistics_;
    Callout* absence_;
    HistogramView* histogram_;
    SliceControl* slice_;
    CellsModel* cells_;
    CellsView* table_;
    Heatmap* heatmap_;
    RichText* readout_;
};

}  // namespace traceglass
