// What the tensor panel says in words, as markup.
#pragma once

#include <QString>
#include <cstdint>
#include <string>

#include "views/workspace/selection.h"

namespace traceglass {

/// The selected step with its arguments and results, or the selected scope. Empty for the rest.
std::string describeCall(const Document& document, const Selection& selection);

/// Where the elements that are shown come from.
enum class ElementSource : std::uint8_t { Absent, Recorded, Reexecuted, Differing };

/// The selection's tensor: its name, type, size, producer and dependence.
std::string describeValue(const Document& document, const Selection& selection,
                          ElementSource source);

std::string describeStatistics(const Statistics& statistics, ScalarType dtype);

/// Stands for the statistics of a tensor with one element.
std::string describeSoleElement(const Tensor& tensor);

/// About nine characters at most. Whole numbers are exact up to eight digits.
QString briefNumber(double number);

}  // namespace traceglass
