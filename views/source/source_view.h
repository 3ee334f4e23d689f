// Highlighted source with line numbers and marks.
#pragma once

#include <QListView>
#include <vector>

#include "views/source/source_model.h"

namespace traceglass {

class SourceView : public QListView {
public:
    static constexpr int kLineHeight = 20;

    explicit SourceView(const QString& accessibleName);

    SourceModel& source() const { return *static_cast<SourceModel*>(model()); }

    /// Centres the rows from `first` to `last`, now and after each change of size.
    void keepInView(const QModelIndex& first, const QModelIndex& last);

    QSize minimumSizeHint() const override { return {160, kLineHeight}; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void centre();

    int middle_ = 0;  ///< The height that is kept in the middle, from the top of the first row.
};

}  // namespace traceglass
