// A label for markup, which wraps even within long names and can be selected and copied.
#pragma once

#include <QTextBrowser>
#include <string>

#include "views/workspace/workspace.h"

namespace traceglass {

/// It is always as tall as its text.
class RichText : public QTextBrowser {
public:
    /// Links are followed in `workspace`, which may be null if there will be none.
    explicit RichText(const QString& accessibleName, Workspace* workspace = nullptr);

    void setMarkup(std::string html);

    QSize minimumSizeHint() const override { return {}; }

private:
    std::string html_;
};

}  // namespace traceglass
