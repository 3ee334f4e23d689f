#include "views/source/source_model.h"

#include <algorithm>
#include <utility>

#include "views/controls/markup.h"

namespace traceglass {

void SourceModel::setListing(std::shared_ptr<const Listing> listing, std::vector<LineMark> marks) {
    marks_ = std::move(marks);
    if (listing && listing == listing_) {
        emit dataChanged(index(0), index(rowCount() - 1));
        return;
    }
    beginResetModel();
    listing_ = std::move(listing);
    columns_ = 0;
    for (int row = 0; row < rowCount(); ++row) {
        columns_ = std::max<int>(columns_, (*listing_)[row].text.size());
    }
    endResetModel();
}

const LineMark* SourceModel::markAt(const QModelIndex& index) const {
    const auto mark = std::ranges::find(marks_, lineAt(index).number, &LineMark::line);
    return mark == marks_.end() ? nullptr : &*mark;
}

QModelIndex SourceModel::indexOf(int line) const {
    if (!listing_ || line == 0) {
        return {};
    }
    return index(std::ranges::find(*listing_, line, &ListedLine::number) - listing_->begin());
}

int SourceModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !listing_ ? 0 : static_cast<int>(listing_->size());
}

QVariant SourceModel::data(const QModelIndex& index, int role) const {
    if (role == Qt::DisplayRole) {
        return lineAt(index).text;
    }
    const LineMark* mark = markAt(index);
    if (!mark || !mark->severity) {
        return {};
    }
    if (role == Qt::AccessibleDescriptionRole) {
        return mark->message;
    }
    return role == Qt::ToolTipRole ? markup::toolTip(mark->message.toStdString()) : QVariant();
}

}  // namespace traceglass
