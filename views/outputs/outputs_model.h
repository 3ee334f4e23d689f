// The outputs of a trace as a list, each with its verdict.
#pragma once

#include <QAbstractListModel>
#include <memory>
#include <optional>
#include <vector>

#include "views/workspace/selection.h"

namespace traceglass {

class OutputsModel : public QAbstractListModel {
public:
    void setDocument(std::shared_ptr<const Document> document);

    Selection selectionAt(const QModelIndex& index) const;

    /// The row of the selected output; invalid if something else is selected.
    QModelIndex indexOf(const Selection& selection) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    const std::vector<Output>& outputs() const { return document_->analysis.outputs; }
    std::optional<Severity> severityAt(const QModelIndex& index) const;

    std::shared_ptr<const Document> document_;
};

}  // namespace traceglass
