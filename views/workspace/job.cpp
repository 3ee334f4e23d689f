#include "views/workspace/job.h"

#include <QFutureWatcher>
#include <QtConcurrentRun>
#include <algorithm>
#include <exception>

namespace traceglass {

Job::Job(QObject* owner) : QObject(owner) {}

Job::~Job() {
    cancel();
}

void Job::cancel() {
    if (auto* watcher = std::exchange(watcher_, nullptr)) {
        watcher->disconnect(this);
        watcher->cancel();
        watcher->deleteLater();
    }
}

bool Job::anyPending(const QObject& root) {
    return std::ranges::any_of(root.findChildren<Job*>(), &Job::isPending);
}

void Job::start(std::function<Delivery()> work) {
    cancel();
    watcher_ = new QFutureWatcher<Delivery>(this);
    connect(watcher_, &QFutureWatcherBase::finished, this, [this] {
        const Delivery deliver = watcher_->result();
        cancel();
        deliver();
        emit finished();
    });
    watcher_->setFuture(QtConcurrent::run([this, work = std::move(work)]() -> Delivery {
        try {
            return work();
        } catch (const std::exception& error) {
            return [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
        }
    }));
}

}  // namespace traceglass
