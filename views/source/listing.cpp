#include "views/source/listing.h"

#include <QRegularExpression>
#include <algorithm>
#include <span>

namespace traceglass {
namespace {

constexpr int kLongestLine = 1000;

/// Its groups are in the order of `Token::Kind`.
QRegularExpression grammar(const QString& comment, const QString& longString, QString keywords) {
    const QString string = R"("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')";
    const QString number = R"(\b\d(?:[eE][+-]|'\d|[\w.])*+)";
    return QRegularExpression(
        QString(R"((%1)|(%2|%3)|(%4)|(\b(?:%5)\b))")
            .arg(comment, longString, string, number, keywords.replace(' ', '|')));
}

QRegularExpression grammarOf(const QString& file) {
    if (file.contains(QRegularExpression(R"(\.(c|cc|cpp|cxx|cu|h|hh|hpp|tcc)$)"))) {
        return grammar(
            R"(//.*|/\*[\s\S]*?\*/)", R"-(R"\([\s\S]*?\)"|(?<=#include )<.*>)-",
            "auto bool break case catch char class const constexpr continue default delete do "
            "double else enum explicit false float for if inline int long namespace new nullptr "
            "operator override private protected public return sizeof static struct switch "
            "template this throw true try typename unsigned using virtual void while");
    }
    return grammar("#.*", R"("""[\s\S]*?"""|'''[\s\S]*?''')",
                   "False None True and as assert async await break class continue def del elif "
                   "else except finally for from global if import in is lambda nonlocal not or "
                   "pass raise return try while with yield");
}

/// Works on consecutive lines as one text, since a string or a comment may span several.
void tokenize(std::span<ListedLine> lines, const QRegularExpression& grammar) {
    QString text;
    std::vector<qsizetype> starts;
    for (const ListedLine& line : lines) {
        starts.push_back(text.size());
        text += line.text + '\n';
    }
    for (const QRegularExpressionMatch& match : grammar.globalMatch(text)) {
        const auto kind = static_cast<Token::Kind>(match.lastCapturedIndex() - 1);
        auto row = std::ranges::upper_bound(starts, match.capturedStart()) - starts.begin() - 1;
        for (; row < std::ssize(lines) && starts[row] < match.capturedEnd(); ++row) {
            const int start = std::max<qsizetype>(match.capturedStart() - starts[row], 0);
            const int end = std::min(match.capturedEnd() - starts[row], lines[row].text.size());
            lines[row].tokens.push_back({kind, start, end - start});
        }
    }
}

}  // namespace

Listing makeListing(const std::vector<SourceLine>& lines) {
    Listing listing;
    if (lines.empty()) {
        return listing;
    }
    const QRegularExpression grammar = grammarOf(QString::fromStdString(lines.front().file));
    std::size_t runStart = 0;
    for (const SourceLine& line : lines) {
        if (!listing.empty() && line.line - 1 != listing.back().number) {
            tokenize(std::span(listing).subspan(runStart), grammar);
            listing.emplace_back();
            runStart = listing.size();
        }
        QString text = QString::fromStdString(line.text).replace('\t', "    ");
        listing.push_back(
            {line.line, text.size() > kLongestLine ? text.left(kLongestLine) + "…" : text});
    }
    tokenize(std::span(listing).subspan(runStart), grammar);
    return listing;
}

}  // namespace traceglass
