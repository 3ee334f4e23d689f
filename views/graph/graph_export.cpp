#include "views/graph/graph_export.h"

#include <QBuffer>
#include <QFileInfo>
#include <QImage>
#include <QPainter>
#include <QPdfWriter>
#include <QSaveFile>
#include <QSvgGenerator>
#include <algorithm>
#include <cmath>

#include "core/layout/dot_file.h"
#include "core/tensor/error.h"
#include "views/graph/drawing.h"
#include "views/graph/graph_painter.h"
#include "views/theme/theme.h"

namespace traceglass {
namespace {

constexpr double kMargin = 16;
constexpr double kSharpScale = 2;
constexpr double kLeastPngScale = 0.5;
constexpr double kMaxPngSide = 32'000;  ///< Qt paints in 16-bit coordinates.
constexpr double kMaxPngPixels = 100e6;
constexpr double kMaxPdfSide = 14'400;  ///< In points; what PDF readers must support.

QRectF pageOf(const Graph& graph) {
    return toQt(graph.bounds).adjusted(-kMargin, -kMargin, kMargin, kMargin);
}

void paintPage(QPaintDevice& device, const Graph& graph, double scale) {
    const QRectF page = pageOf(graph);
    QPainter painter(&device);
    painter.scale(scale, scale);
    painter.translate(-page.topLeft());
    painter.fillRect(page, theme().colors().canvas);
    paintGraph(painter, graph, {.area = page});
}

void writeSvg(const Graph& graph, QIODevice& out) {
    QSvgGenerator svg;
    svg.setOutputDevice(&out);
    svg.setResolution(96);
    svg.setTitle("Graph of a trace");
    svg.setDescription("Drawn by Traceglass");
    svg.setSize(pageOf(graph).size().toSize());
    svg.setViewBox(QRectF({}, pageOf(graph).size()));
    paintPage(svg, graph, 1);
}

void writePng(const Graph& graph, QIODevice& out) {
    const QSizeF size = pageOf(graph).size();
    const double scale = std::min({kSharpScale, kMaxPngSide / std::max(size.width(), size.height()),
                                   std::sqrt(kMaxPngPixels / (size.width() * size.height()))});
    QImage image(scale < kLeastPngScale ? QSize() : (size * scale).toSize(), QImage::Format_RGB32);
    if (image.isNull()) {
        throw Error(
            "the graph is {:.0f} by {:.0f} pixels, too large for a PNG that can be read; "
            "close some scopes, or export it as .svg",
            size.width(), size.height());
    }
    image.fill(theme().colors().canvas);
    paintPage(image, graph, scale);
    image.save(&out, "PNG");
}

void writePdf(const Graph& graph, QIODevice& out) {
    const QSizeF size = pageOf(graph).size();
    const double scale = std::min(0.75, kMaxPdfSide / std::max(size.width(), size.height()));
    QPdfWriter pdf(&out);
    pdf.setCreator("Traceglass");
    pdf.setResolution(72);
    pdf.setPageSize(
        QPageSize((size * scale).expandedTo({1, 1}), QPageSize::Point, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paintPage(pdf, graph, scale);
}

}  // namespace

void exportGraph(const Graph& graph, const QString& path) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    QBuffer contents;
    contents.open(QIODevice::WriteOnly);
    if (suffix == "svg") {
        writeSvg(graph, contents);
        // Qt names one font, and a viewer that lacks it would fall back on a serif.
        contents.buffer().replace("font-family=\"Inter\"", "font-family=\"Inter, sans-serif\"");
    } else if (suffix == "png") {
        writePng(graph, contents);
    } else if (suffix == "pdf") {
        writePdf(graph, contents);
    } else if (suffix == "dot") {
        contents.write(QByteArray::fromStdString(dot_text(graph)));
    } else {
        throw Error("cannot export to {}: the name must end in .svg, .png, .pdf or .dot",
                    path.toStdString());
    }
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(contents.data()) < 0 || !file.commit()) {
        throw Error("cannot write {}: {}", path.toStdString(), file.errorString().toStdString());
    }
}

}  // namespace traceglass
