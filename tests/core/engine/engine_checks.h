// What the tests of the engine share: expected numbers, errors, and traces to look into.
#pragma once

#include <QTemporaryDir>
#include <QTest>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/engine/engine.h"
#include "core/ops/labels.h"

namespace traceglass::test {

using Doubles = std::vector<double>;
using Names = std::vector<std::string>;

/// The message of the `Error` that `action` throws; empty if it throws none.
inline QString error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

/// `aten::add.Tensor` for each step, without `aten::`.
inline Names operators_of(const Trace& trace) {
    Names names;
    for (const Step& step : trace.steps) {
        const std::string name = qualified_name(trace.calls[step.call]);
        names.push_back(name.starts_with("aten::") ? name.substr(6) : name);
    }
    return names;
}

inline StepId last_step(const Trace& trace) {
    return StepId(trace.steps.size() - 1);
}

/// A folder for trace files that goes with the test.
class Folder {
public:
    std::filesystem::path path(const char* name = "run.tgtrace") const {
        return folder_.filePath(name).toStdString();
    }

    /// Records `program` and opens the trace.
    std::unique_ptr<TraceFile> record(const std::function<void(Recording&)>& program) const {
        {
            Recording recording(path());
            program(recording);
        }
        return std::make_unique<TraceFile>(path());
    }

private:
    QTemporaryDir folder_;
};

}  // namespace traceglass::test

#define VERIFY_CONTAINS(text, part)                        \
    do {                                                   \
        const QString& whole = text;                       \
        QVERIFY2(whole.contains(part), qPrintable(whole)); \
    } while (false)
