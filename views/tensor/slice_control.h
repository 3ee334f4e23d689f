// Chooses a slice: as text in NumPy's notation, and with a slider for each dimension left out.
#pragma once

#include <QWidget>

#include "views/tensor/slice.h"

class QGridLayout;
class QLineEdit;

namespace traceglass {

class Callout;

class SliceControl : public QWidget {
    Q_OBJECT

public:
    /// `beside` is put at the right of the text.
    explicit SliceControl(QWidget* beside);

    /// Keeps the slice if the sizes are the same as before. Returns whether it did.
    bool setSizes(const Dims& sizes);

    /// Moves to the slice that holds `index`, without signalling.
    void moveTo(const Dims& index);

    const TensorSlice& slice() const { return slice_; }

signals:
    /// The user has chosen another slice.
    void changed();

private:
    void readText();
    void showText();
    void makeSliders();
    void addSlider(int dim);

    Dims sizes_;
    TensorSlice slice_;
    QLineEdit* text_;
    Callout* error_;
    QGridLayout* sliders_ = nullptr;
};

}  // namespace traceglass
