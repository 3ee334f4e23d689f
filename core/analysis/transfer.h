// Carrying the labels of bytes across a copy, element by element.
#pragma once

#include <functional>

#include "core/tensor/byte_map.h"

namespace traceglass {

/// Calls `assign` for parts that make up `to`, each with the label that `labels` gives to the same
/// elements of `from`. The two windows have the same sizes. An element whose bytes have several
/// labels gets their `join`.
void transfer_labels(const ByteMap& labels, const Window& from, const Window& to,
                     const std::function<ByteMap::Label(ByteMap::Label, ByteMap::Label)>& join,
                     const std::function<void(const Region&, ByteMap::Label)>& assign);

}  // namespace traceglass
