#include "views/controls/rich_text.h"

#include <QAbstractTextDocumentLayout>
#include <QtMath>
#include <utility>

#include "views/controls/markup.h"
#include "views/theme/theme.h"

namespace traceglass {

RichText::RichText(const QString& accessibleName, Workspace* workspace) {
    setObjectName("richText");
    setAccessibleName(accessibleName);
    setFrameShape(NoFrame);
    setOpenLinks(false);
    setFocusPolicy(workspace ? Qt::StrongFocus : Qt::ClickFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            [this](const QSizeF& size) { setFixedHeight(qCeil(size.height())); });
    connect(&theme(), &Theme::changed, this, [this] { markup::render(*document(), html_); });
    if (workspace) {
        connect(this, &QTextBrowser::anchorClicked, workspace,
                [workspace](const QUrl& link) { markup::follow(*workspace, link.toString()); });
    }
}

void RichText::setMarkup(std::string html) {
    if (html != html_) {
        html_ = std::move(html);
        markup::render(*document(), html_);
    }
}

}  // namespace traceglass
