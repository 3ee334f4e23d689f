// The embedded tensor engine. This is the one header that a program needs.
//
//     Recording recording("model.tgtrace");
//     const Tensor x = recording.input(tensor({{1.f, 2.f}}), "x");
//     recording.output(relu(linear(x, weight, bias)), "y");
//
// Operators have ATen's names, arguments and semantics. A bad argument throws `Error`.
#pragma once

#include "core/engine/data.h"
#include "core/engine/explicit_trace.h"
#include "core/engine/factories.h"
#include "core/engine/layers.h"
#include "core/engine/lazy.h"
#include "core/engine/movement.h"
#include "core/engine/pointwise.h"
#include "core/engine/recording.h"
#include "core/engine/reductions.h"
#include "core/engine/trace_cache.h"
#include "core/tensor/error.h"
#include "core/tensor/printing.h"
