// Work that is done off the GUI thread, where only the newest request counts.
#pragma once

#include <QObject>
#include <QString>
#include <functional>
#include <memory>
#include <utility>

template <typename T>
class QFutureWatcher;

namespace traceglass {

/// One kind of background work. A new request replaces the last: if that has not begun it never
/// does, and otherwise its result is dropped. So is the result of a job that has been destroyed.
class Job : public QObject {
    Q_OBJECT

public:
    /// `owner` becomes the parent, which is how `anyPending` finds the job.
    explicit Job(QObject* owner);
    ~Job() override;

    /// Calls `work()` on another thread, then `done(result)` on this one. `work` must own all that
    /// it uses. If it throws, `failed` is signalled instead.
    template <typename Work, typename Done>
    void run(Work work, Done done) {
        start([work = std::move(work), done = std::move(done)]() mutable -> Delivery {
            auto result = std::make_shared<decltype(work())>(work());
            return [done = std::move(done), result]() mutable { done(std::move(*result)); };
        });
    }

    void cancel();
    bool isPending() const { return watcher_ != nullptr; }

    /// Whether any job among the descendants of `root` is pending.
    static bool anyPending(const QObject& root);

signals:
    void failed(const QString& message);

    /// Follows `done` or `failed`, which may have made another request.
    void finished();

private:
    using Delivery = std::function<void()>;

    void start(std::function<Delivery()> work);

    QFutureWatcher<Delivery>* watcher_ = nullptr;
};

}  // namespace traceglass
