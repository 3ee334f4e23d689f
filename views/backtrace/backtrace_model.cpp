#include "views/backtrace/backtrace_model.h"

#include <QRegularExpression>
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/tensor/printing.h"
#include "views/controls/markup.h"
#include "views/controls/row_roles.h"
#include "views/theme/theme.h"

namespace traceglass {
namespace {

/// The installed Python package that holds a frame; empty if there is none.
QString packageOf(const Frame& frame) {
    static const QRegularExpression kPackage("-packages/([^/]+)/");
    return kPackage.match(QString::fromStdString(frame.file)).captured(1);
}

}  // namespace

void BacktraceModel::setStep(std::shared_ptr<const Document> document, StepId step) {
    beginResetModel();
    document_ = std::move(document);
    groups_.clear();
    for (FrameId id = step ? document_->trace().steps[step].frame : FrameId(); id;) {
        const Frame& frame = document_->trace().frames[id];
        if (!frame.library || groups_.empty() || !groups_.back().folded) {
            groups_.push_back({.folded = frame.library});
        }
        groups_.back().frames.push_back(id);
        id = frame.parent;
    }
    endResetModel();
}

FrameId BacktraceModel::frameAt(const QModelIndex& index) const {
    if (const QModelIndex fold = index.parent(); fold.isValid()) {
        return groups_[fold.row()].frames[index.row()];
    }
    const Group& group = groups_[index.row()];
    return group.folded ? FrameId() : group.frames.front();
}

QModelIndex BacktraceModel::indexOf(FrameId frame) const {
    for (int row = 0; row < rowCount(); ++row) {
        const auto& [folded, frames] = groups_[row];
        if (const auto found = std::ranges::find(frames, frame); found != frames.end()) {
            return folded ? index(found - frames.begin(), 0, index(row, 0)) : index(row, 0);
        }
    }
    return {};
}

// An index's id is one more than the row of its fold, and so 0 at the top level.
QModelIndex BacktraceModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, parent.row() + 1)
                                         : QModelIndex();
}

QModelIndex BacktraceModel::parent(const QModelIndex& index) const {
    return index.internalId() == 0 ? QModelIndex() : createIndex(index.internalId() - 1, 0);
}

int BacktraceModel::rowCount(const QModelIndex& parent) const {
    if (!parent.isValid()) {
        return static_cast<int>(groups_.size());
    }
    return frameAt(parent) ? 0 : static_cast<int>(groups_[parent.row()].frames.size());
}

QVariant BacktraceModel::data(const QModelIndex& index, int role) const {
    const FrameId id = frameAt(index);
    if (role == Qt::ForegroundRole && (!id || index.parent().isValid())) {
        return theme().colors().mutedText;
    }
    if (!id) {
        return role == Qt::DisplayRole ? QString::fromStdString(foldText(groups_[index.row()]))
                                       : QVariant();
    }
    const Frame& frame = document_->trace().frames[id];
    switch (role) {
    case Qt::DisplayRole:
        return QString::fromStdString(frame.function);
    case kNoteRole:
    case Qt::AccessibleDescriptionRole:
        return QString::fromStdString(short_location(frame));
    case Qt::ToolTipRole:
        return markup::toolTip(fmt::format("{}\n{}:{}", frame.function, frame.file, frame.line));
    default:
        return {};
    }
}

std::string BacktraceModel::foldText(const Group& group) const {
    const auto& frames = document_->trace().frames;
    const QString package = packageOf(frames[group.frames.front()]);
    const bool inOnePackage =
        !package.isEmpty() && std::ranges::all_of(group.frames, [&](FrameId frame) {
            return packageOf(frames[frame]) == package;
        });
    return inOnePackage
               ? count_text(std::ssize(group.frames), "frame") + " in " + package.toStdString()
               : count_text(std::ssize(group.frames), "library frame");
}

}  // namespace traceglass
