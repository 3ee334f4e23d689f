// The scopes and steps of a trace as a tree, whose rows are made when they are first asked for.
#pragma once

#include <QAbstractItemModel>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "views/workspace/selection.h"

namespace traceglass {

/// No row has more than `kMostRows` children: a longer run is cut into ranges of steps. Scopes
/// without steps are left out.
class StepTreeModel : public QAbstractItemModel {
public:
    static constexpr int kMostRows = 1000;

    void setDocument(std::shared_ptr<const Document> document);

    /// Marks a step, and dims those after it. Views must repaint: no signal names a million rows.
    void setCurrentStep(StepId step) { current_ = step; }

    /// Nothing for a range.
    std::optional<Selection> selectionAt(const QModelIndex& index) const;

    /// The row of the selected scope, or else of the selection's step; invalid if there is none.
    QModelIndex indexOf(const Selection& selection) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    bool hasChildren(const QModelIndex& parent) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/) const override { return 1; }
    QVariant data(const QModelIndex& index, int role) const override;

private:
    /// A scope if `scope` is set, else one step or a range.
    struct Row {
        ScopeId scope;
        StepId begin;
        StepId end;

        bool isStep() const { return !scope && end.index - begin.index == 1; }
    };

    /// The children of one row. An index points to the branch that holds it.
    struct Branch {
        Branch* parent = nullptr;
        int position = 0;  ///< Of its row in `parent`.
        ScopeId scope;     ///< The innermost one around its rows.
        std::vector<Row> rows;
        std::map<int, std::unique_ptr<Branch>> branches;
    };

    static const Row& rowAt(const QModelIndex& index);
    Branch& branchOf(const QModelIndex& index) const;
    std::vector<Row> rowsIn(ScopeId scope, StepId begin, StepId end) const;
    std::optional<Severity> severityOf(const Row& row) const;
    std::string nameOf(const Row& row) const;
    std::string noteOf(const Row& row) const;
    std::string toolTipOf(const Row& row) const;
    QIcon iconOf(const Row& row) const;

    std::shared_ptr<const Document> document_;
    std::unique_ptr<Branch> root_ = std::make_unique<Branch>();
    StepId current_;
};

}  // namespace traceglass
