#include "app/gui/examples.h"

#include <QAction>
#include <QCoreApplication>
#include <QProcess>
#include <QStandardPaths>

#include "app/gui/preferences.h"
#include "core/tensor/error.h"

namespace traceglass {
namespace {

struct Example {
    const char* name;
    const char* title;
    const char* summary;
};

constexpr Example kExamples[] = {
    {"wiped", "A wiped output", "out= overwrites one of three results"},
    {"healthy", "A healthy model", "Every output depends on the input"},
    {"explicit", "An explicit trace", "A graph that is built first and run later"},
};

}  // namespace

Examples::Examples(QObject* parent) : QObject(parent), process_(new QProcess(this)) {
    for (const auto& [name, title, summary] : kExamples) {
        const QString program = QStandardPaths::findExecutable(
            QString("traceglass-example-") + name, {QCoreApplication::applicationDirPath()});
        if (!program.isEmpty()) {
            auto* action = new QAction(tr(title), this);
            action->setStatusTip(tr(summary));
            connect(action, &QAction::triggered, this,
                    [this, program, name = name] { run(program, name); });
            actions_.append(action);
        }
    }
    const auto fail = [this](const QString& cause) {
        emit failed(tr("%1 failed: %2").arg(process_->program(), cause));
    };
    connect(process_, &QProcess::errorOccurred, this,
            [this, fail] { fail(process_->errorString()); });
    connect(process_, &QProcess::finished, this,
            [this, fail](int code, QProcess::ExitStatus status) {
                if (status == QProcess::NormalExit && code == 0) {
                    emit recorded(process_->arguments().first());
                } else if (status == QProcess::NormalExit) {
                    fail(QString::fromUtf8(process_->readAllStandardError()));
                }
            });
}

bool Examples::isRunning() const {
    return process_->state() != QProcess::NotRunning;
}

void Examples::run(const QString& program, const QString& name) {
    try {
        if (!isRunning()) {
            process_->start(program, {cachePath(name + ".tgtrace")});
        }
    } catch (const Error& error) {
        emit failed(error.what());
    }
}

}  // namespace traceglass
