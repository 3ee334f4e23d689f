// Giving every node of a folded graph its box, and every edge its route.
#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string_view>

#include "core/layout/graph.h"
#include "core/layout/placer.h"

namespace traceglass {

enum class TextStyle : std::uint8_t { Title, Detail };

/// How wide whoever draws the graph will draw a text.
using TextWidth = std::function<double(std::string_view, TextStyle)>;

/// The inner measures of boxes, by which they are sized here and must be drawn.
namespace box {

inline constexpr double kTitleHeight = 30;  ///< Also that of a pill.
inline constexpr double kLineHeight = 16;   ///< Of each further line.
inline constexpr double kStubHeight = 20;
inline constexpr double kIndent = 18;   ///< Left of the text in a step or a closed group.
inline constexpr double kPadding = 10;  ///< At the other sides, and between title and tag.
inline constexpr double kIcon = 16;     ///< What an icon before a text takes.
inline constexpr double kMaxTitle = 260;
inline constexpr double kMaxTag = 130;

}  // namespace box

/// Lays out each open node alone, from the inside out. No boxes overlap but for an open one and
/// those in it; no edge crosses a box other than an open one around one of its ends; no label or
/// title lies on an edge or a box. Leaves the graph unfinished if `stop` is requested.
void arrange(Graph& graph, const TextWidth& text_width, Placer& placer,
             const std::stop_token& stop = {});

}  // namespace traceglass
