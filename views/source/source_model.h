// One source file as a list of lines, some of them marked.
#pragma once

#include <QAbstractListModel>
#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/finding.h"
#include "views/source/listing.h"

namespace traceglass {

struct LineMark {
    int line = 0;
    std::optional<Severity> severity;  ///< Nothing for a line that is only selected.
    QString message;
    QString word;  ///< Stands for the message where that does not fit.
};

class SourceModel : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    /// `listing` may be null. Of several marks on a line, the first counts.
    void setListing(std::shared_ptr<const Listing> listing, std::vector<LineMark> marks);

    const ListedLine& lineAt(const QModelIndex& index) const { return (*listing_)[index.row()]; }

    /// Null if the line is not marked.
    const LineMark* markAt(const QModelIndex& index) const;

    /// Invalid if the listing lacks the line.
    QModelIndex indexOf(int line) const;

    /// The length of the longest line.
    int columns() const { return columns_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    std::shared_ptr<const Listing> listing_;
    std::vector<LineMark> marks_;
    int columns_ = 0;
};

}  // namespace traceglass
