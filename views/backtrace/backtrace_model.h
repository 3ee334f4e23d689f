// The frames of one step, the innermost first, with each run of library frames folded into a row.
#pragma once

#include <QAbstractItemModel>
#include <memory>
#include <string>
#include <vector>

#include "views/workspace/document.h"

namespace traceglass {

class BacktraceModel : public QAbstractItemModel {
public:
    /// `step` may be none.
    void setStep(std::shared_ptr<const Document> document, StepId step);

    /// None for a fold.
    FrameId frameAt(const QModelIndex& index) const;
    QModelIndex indexOf(FrameId frame) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/) const override { return 1; }
    QVariant data(const QModelIndex& index, int role) const override;

private:
    /// One frame of the user's, or consecutive frames of libraries.
    struct Group {
        bool folded = false;
        std::vector<FrameId> frames;
    };

    std::string foldText(const Group& group) const;

    std::shared_ptr<const Document> document_;
    std::vector<Group> groups_;
};

}  // namespace traceglass
