// The findings of a trace as a list, the gravest first.
#pragma once

#include <QAbstractListModel>
#include <memory>

#include "views/workspace/document.h"

namespace traceglass {

class FindingsModel : public QAbstractListModel {
public:
    /// The finding as markup: in full for the expanded row, and otherwise its message and line.
    static constexpr int kCardRole = Qt::UserRole;

    void setDocument(std::shared_ptr<const Document> document);
    void setExpanded(int row);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    std::shared_ptr<const Document> document_;
    int expanded_ = 0;
};

}  // namespace traceglass
