#include "views/start/start_page.h"

#include <QAction>
#include <QFileInfo>
#include <QLabel>
#include <QPushButton>
#include <QShortcut>
#include <QStandardItemModel>
#include <QVBoxLayout>

#include "views/controls/icons.h"
#include "views/controls/markup.h"
#include "views/controls/rich_text.h"
#include "views/controls/row_roles.h"
#include "views/controls/row_view.h"

namespace traceglass {
namespace {

using namespace markup;

constexpr int kPathRole = kNoteRole + 1;
constexpr int kColumnWidth = 600;

QWidget* prose(const QString& name, const std::string& html) {
    auto* text = new RichText(name);
    text->setMarkup(html);
    return text;
}

QLayout* masthead(QAction& open) {
    auto* logo = new QLabel;
    logo->setPixmap(icon("traceglass").pixmap(60));
    auto* button = new QPushButton(StartPage::tr("Open a Trace…"));
    button->setObjectName("primary");
    QObject::connect(button, &QPushButton::clicked, &open, &QAction::trigger);
    auto* row = new QHBoxLayout;
    row->setSpacing(14);
    row->addWidget(logo);
    row->addWidget(
        prose("Traceglass",
              paragraph("<span style='font-size: 26px; font-weight: 600'>Traceglass</span>") +
                  paragraph(styled("muted", "See and debug every step of a tensor program."))),
        1);
    row->addWidget(button);
    return row;
}

void addSection(QVBoxLayout& column, const QString& title, RowView* list) {
    column.addSpacing(22);
    auto* label = new QLabel(title);
    label->setObjectName("heading");
    column.addWidget(label);
    list->setObjectName("card");
    list->setFixedHeight(list->sizeHint().height() + 4);
    list->viewport()->setCursor(Qt::PointingHandCursor);
    column.addWidget(list);
}

/// Calls `pick` on one click or on Enter.
template <typename Pick>
void onPick(RowView* list, const Pick& pick) {
    QObject::connect(list, &RowView::clicked, list, pick);
    // `activated` would pick a second time on a double click.
    auto* enter = new QShortcut(list);
    enter->setKeys({Qt::Key_Return, Qt::Key_Enter});
    enter->setContext(Qt::WidgetShortcut);
    QObject::connect(enter, &QShortcut::activated, list, [list, pick] {
        if (list->currentIndex().isValid()) {
            pick(list->currentIndex());
        }
    });
}

RowView* exampleList(const QList<QAction*>& examples) {
    auto* model = new QStandardItemModel;
    for (const QAction* example : examples) {
        auto* item = new QStandardItem(icon("run"), example->iconText());
        item->setData(example->statusTip(), kNoteRole);
        model->appendRow(item);
    }
    auto* list = new RowView(StartPage::tr("Examples"), model);
    list->setPlaceholder(StartPage::tr("The example programs are not installed."));
    onPick(list, [examples](const QModelIndex& index) { examples[index.row()]->trigger(); });
    return list;
}

}  // namespace

StartPage::StartPage(QAction& open, const QList<QAction*>& examples)
    : recent_(new QStandardItemModel), recentView_(new RowView(tr("Recent traces"), recent_)) {
    setObjectName("startPage");
    setAttribute(Qt::WA_StyledBackground);
    recentView_->setPlaceholder(tr("None yet. You can also drop a trace on this window."));
    onPick(recentView_,
           [this](const QModelIndex& index) { emit fileChosen(index.data(kPathRole).toString()); });

    auto* content = new QWidget;
    content->setFixedWidth(kColumnWidth);
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins({});
    column->setSpacing(8);
    column->addLayout(masthead(open));
    addSection(*column, tr("Recent"), recentView_);
    addSection(*column, tr("Examples"), exampleList(examples));
    column->addSpacing(22);
    column->addWidget(
        prose(tr("How to record"),
              paragraph(styled("strong", "Record a PyTorch model")) +
                  paragraph(styled("muted code", "traceglass.record(model, (x,)).show()"))));
    auto* page = new QVBoxLayout(this);
    page->addStretch(2);
    page->addWidget(content, 0, Qt::AlignHCenter);
    page->addStretch(3);
}

void StartPage::setRecentFiles(const QStringList& paths) {
    recent_->clear();
    for (const QString& path : paths) {
        const QFileInfo file(path);
        auto* item = new QStandardItem(icon("file"), file.fileName());
        item->setData(file.path(), kNoteRole);
        item->setData(path, kPathRole);
        recent_->appendRow(item);
    }
    recentView_->setFixedHeight(recentView_->sizeHint().height() + 4);
}

}  // namespace traceglass
