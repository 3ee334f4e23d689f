#include "views/controls/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QResource>
#include <QSvgRenderer>
#include <utility>

namespace traceglass {
namespace {

class DrawingEngine : public QIconEngine {
public:
    DrawingEngine(QString name, const QColor& color) : name_(std::move(name)), color_(color) {}

    QIconEngine* clone() const override { return new DrawingEngine(name_, color_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
        const Colors& colors = theme().colors();
        const QColor enabled = color_.isValid() ? color_ : colors.text;
        const QColor color = mode == QIcon::Disabled ? colors.faintText : enabled;
        QByteArray drawing = QResource(":/icons/" + name_ + ".svg").uncompressedData();
        QSvgRenderer(drawing.replace("currentColor", color.name().toLatin1()))
            .render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap pixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(&painter, pixmap.rect(), mode, state);
        return pixmap;
    }

private:
    QString name_;
    QColor color_;
};

}  // namespace

QIcon icon(const QString& name, const QColor& color) {
    return QIcon(new DrawingEngine(name, color));
}

QIcon severityIcon(std::optional<Severity> severity) {
    const std::string name(severity ? kSeverityNames[*severity] : "success");
    return icon(QString::fromStdString(name), severityTone(severity).text);
}

const Tone& severityTone(std::optional<Severity> severity) {
    return severity ? theme().tone(*severity) : theme().colors().success;
}

QIcon applicationIcon() {
    QIcon sizes;
    for (const int size : {32, 64, 128}) {
        sizes.addPixmap(icon("traceglass").pixmap(size));
    }
    return sizes;
}

}  // namespace traceglass
