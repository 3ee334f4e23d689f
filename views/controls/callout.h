// A message on a tinted ground, with the sign of its severity.
#pragma once

#include <QWidget>
#include <optional>
#include <string>

#include "views/workspace/workspace.h"

namespace traceglass {

class RichText;

/// Widgets that are added to its layout follow the text.
class Callout : public QWidget {
public:
    enum class Shape : std::uint8_t { Bar, Box };

    Callout(Shape shape, const QString& accessibleName, Workspace* workspace = nullptr);

    /// Shows `html`. No severity means success.
    void display(std::optional<Severity> severity, std::string html);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Shape shape_;
    std::optional<Severity> severity_;
    RichText* text_;
};

}  // namespace traceglass
