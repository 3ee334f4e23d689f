#include "core/engine/recording.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "core/analysis/report.h"
#include "core/engine/extraction.h"
#include "core/engine/session.h"
#include "core/tensor/error.h"

namespace traceglass {
namespace {

using engine::Session;

thread_local const NamedScope* innermost_scope = nullptr;

Report report_on(const std::filesystem::path& path) {
    const TraceFile file(path);
    Report report{analyze(file)};
    report.text = report_text(file, report.analysis);
    return report;
}

}  // namespace

Recording::Recording(const std::filesystem::path& path, RecordingOptions options)
    : path_(std::filesystem::absolute(path)), strict_(options.strict) {
    if (Session::current()) {
        throw Error("cannot record {}: this thread is recording already", path.string());
    }
    session_ = std::make_unique<Session>(
        path_, Run{.title = options.title.empty() ? path.stem().string() : std::move(options.title),
                   .producer = std::string(engine::kProducer),
                   .values = options.values});
}

// NOLINTNEXTLINE(bugprone-unsafe-to-allow-exceptions): it never throws while unwinding.
Recording::~Recording() noexcept(false) {
    if (!session_ || !session_->is_unwinding()) {
        finish();
        return;
    }
    try {
        session_->finish_raised();
    } catch (const std::exception& error) {
        fmt::print(stderr, "traceglass: {}\n", error.what());
    }
}

Tensor Recording::input(const Tensor& tensor, const std::string& name) {
    return bind(Role::Input, tensor, name);
}

Tensor Recording::parameter(const Tensor& tensor, const std::string& name) {
    return bind(Role::Parameter, tensor, name);
}

Tensor Recording::buffer(const Tensor& tensor, const std::string& name) {
    return bind(Role::Buffer, tensor, name);
}

Tensor Recording::output(const Tensor& tensor, const std::string& name) {
    return bind(Role::Output, tensor, name);
}

void Recording::finish() {
    if (!session_) {
        return;
    }
    std::exchange(session_, nullptr)->finish();
    if (strict_) {
        const Report report = report_on(path_);
        if (std::ranges::count(report.analysis.findings, FindingKind::NoInputDependence,
                               &Finding::kind) > 0) {
            throw Error("{}", report.text);
        }
    }
}

Report Recording::check() {
    finish();
    return report_on(path_);
}

Tensor Recording::bind(Role role, const Tensor& tensor, const std::string& name) {
    if (!session_) {
        throw Error("cannot name the {} `{}`: the recording is finished", kRoleNames[role], name);
    }
    if (!tensor.defined()) {
        throw Error("the {} `{}` is an undefined tensor", kRoleNames[role], name);
    }
    session_->bind(role, name, tensor);
    return tensor;
}

NamedScope::NamedScope(const std::string& name, const std::string& type)
    : parent_(innermost_scope), path_(parent_ ? parent_->path_ + "." + name : name) {
    if (engine::Extraction* extraction = engine::Extraction::current()) {
        extraction->enter_scope(path_, type);
    } else if (Session* session = Session::current()) {
        session->enter_scope(path_, type);
    }
    innermost_scope = this;
}

NamedScope::~NamedScope() {
    innermost_scope = parent_;
    if (engine::Extraction* extraction = engine::Extraction::current()) {
        extraction->leave_scope();
    } else if (Session* session = Session::current()) {
        session->leave_scope();
    }
}

}  // namespace traceglass
