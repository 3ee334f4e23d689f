#include "views/graph/drawing.h"

#include <QFontMetricsF>
#include <algorithm>
#include <string>
#include <unordered_map>

#include "views/theme/theme.h"

namespace traceglass {
namespace {

/// Most texts recur in every block, so each is measured once.
class Ruler {
public:
    explicit Ruler(TextStyle style) : metrics_(graphFont(style)) {}

    double width(std::string_view text) {
        const auto [known, added] = widths_.try_emplace(std::string(text));
        if (added) {
            known->second = metrics_.horizontalAdvance(QString::fromUtf8(text));
        }
        return known->second;
    }

private:
    QFontMetricsF metrics_;
    std::unordered_map<std::string, double> widths_;
};

bool selectsPill(const Trace& trace, const Selection& selection) {
    if (selection.kind != Selection::Kind::Binding) {
        return false;
    }
    const Role role = trace.bindings[selection.binding].role;
    return role == Role::Input || role == Role::Output;
}

}  // namespace

std::shared_ptr<const Drawing> Drafter::draw(const std::shared_ptr<const Document>& document,
                                             const Drawing* last,
                                             const std::vector<Refold>& changes,
                                             const std::stop_token& stop) {
    const std::scoped_lock lock(mutex_);
    if (stop.stop_requested()) {
        return nullptr;
    }
    const auto drawing = std::make_shared<Drawing>();
    drawing->document = document;
    if (last != nullptr) {
        drawing->outline = last->outline;
        drawing->open = last->open;
    } else {
        placer_.emplace();
        drawing->outline = std::make_shared<Outline>(document->trace(), document->analysis);
        drawing->open = first_openness(*drawing->outline);
    }
    for (const Refold& change : changes) {
        change(*drawing->outline, drawing->open);
    }
    drawing->graph = fold(*drawing->outline, drawing->open);

    Ruler titles(TextStyle::Title);
    Ruler details(TextStyle::Detail);
    const auto textWidth = [&](std::string_view text, TextStyle style) {
        return (style == TextStyle::Title ? titles : details).width(text);
    };
    arrange(drawing->graph, textWidth, *placer_, stop);
    return stop.stop_requested() ? nullptr : drawing;
}

void Drafter::wait() {
    const std::scoped_lock lock(mutex_);
}

Member memberOf(const Outline& outline, const Selection& selection) {
    if (selection.kind == Selection::Kind::Scope) {
        const Member member = outline.member(selection.scope);
        return member.group || member.step ? member : Member{.step = selection.step};
    }
    if (selectsPill(outline.trace(), selection)) {
        return {};
    }
    if (selection.step || !selection.value) {
        return {.step = selection.step};
    }
    return {.step = outline.dataflow().first_user(selection.value)};
}

NodeId nodeOf(const Drawing& drawing, const Selection& selection) {
    const Graph& graph = drawing.graph;
    if (selectsPill(drawing.document->trace(), selection)) {
        const auto pill = std::ranges::find_if(graph.nodes, [&](const Node& node) {
            return std::ranges::binary_search(node.bindings, selection.binding);
        });
        return pill == graph.nodes.end() ? NodeId() : NodeId(pill - graph.nodes.begin());
    }
    const Member member = memberOf(*drawing.outline, selection);
    if (member.group) {
        return graph.group_nodes[member.group];
    }
    return member.step ? graph.step_nodes[member.step] : NodeId();
}

Selection selectionOf(const Drawing& drawing, NodeId id) {
    const Document& document = *drawing.document;
    const Node& node = drawing.graph.nodes[id];
    if (node.is_pill()) {
        return Selection::ofBinding(document, node.bindings.front());
    }
    if (node.is_stub()) {
        return Selection::ofValue(document, node.values.front());
    }
    if (!node.group) {
        return Selection::ofStep(document, node.step);
    }
    // Only scopes can be selected, so other groups are stood for by what they end with.
    const Group& group = drawing.outline->groups()[node.group];
    if (group.scope) {
        return Selection::ofScope(document, group.last_scope);
    }
    return Selection::ofStep(document, StepId(group.end.index - 1));
}

QFont graphFont(TextStyle style) {
    QFont font = style == TextStyle::Title ? Theme::font(13, QFont::DemiBold) : Theme::font(11);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

}  // namespace traceglass
