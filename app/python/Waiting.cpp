#include "app/python/Waiting.h"

#include <pybind11/pybind11.h>
#include <unistd.h>

#include <thread>

namespace kernlathe::python {
namespace {

/// A thread that does the work of one thread of Python's. Starting a new one would take a third of a small call's time.
class Deputy {
public:
    Deputy() : m_thread([this](const std::stop_token& stop) { serve(stop); }) {}

    void start(std::function<void()> work)
    {
        change([&] { m_work = std::move(work); });
    }

    bool waitBriefly()
    {
        std::unique_lock lock(m_mutex);
        return m_changed.wait_for(lock, std::chrono::milliseconds(20), [&] { return !m_work; });
    }

    /// Its thread does not exist in a process that has forked off.
    bool isOfThisProcess() const { return ::getpid() == m_process; }

private:
    void change(const std::function<void()>& how)
    {
        std::unique_lock lock(m_mutex);
        how();
        lock.unlock();
        m_changed.notify_all();
    }

    void serve(const std::stop_token& stop)
    {
        for (std::unique_lock lock(m_mutex); m_changed.wait(lock, stop, [&] { return m_work != nullptr; });
             lock.lock()) {
            lock.unlock();
            m_work();
            change([&] { m_work = nullptr; });
        }
    }

    pid_t m_process = ::getpid();
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::function<void()> m_work;
    std::jthread m_thread;
};

struct DeputyDeleter {
    void operator()(const Deputy* deputy) const
    {
        if (deputy->isOfThisProcess())
            delete deputy;
    }
};

} // namespace

void withoutGil(const std::function<void()>& work)
{
    PyThreadState* state = PyEval_SaveThread();
    std::exception_ptr failure;
    try {
        work();
    } catch (...) {
        failure = std::current_exception();
    }
    try {
        PyEval_RestoreThread(state);
    } catch (...) {
        // Python is ending, and so unwinds its daemon threads. No destructor of ours may run without the GIL.
        while (true)
            ::pause();
    }
    if (failure)
        std::rethrow_exception(failure);
}

void waitInterruptibly(const std::function<void(const std::stop_token&)>& work)
{
    thread_local std::unique_ptr<Deputy, DeputyDeleter> idle;
    // A signal's handler may itself call Kernlathe, so the deputy is taken away while it works.
    std::unique_ptr<Deputy, DeputyDeleter> deputy = std::move(idle);
    if (!deputy || !deputy->isOfThisProcess())
        deputy.reset(new Deputy);
    std::stop_source stop;
    deputy->start([&] { work(stop.get_token()); });
    for (bool isDone = false; !isDone;) {
        withoutGil([&] { isDone = deputy->waitBriefly(); });
        if (!isDone && !stop.stop_requested() && PyErr_CheckSignals() != 0)
            stop.request_stop();
    }
    idle = std::move(deputy);
    if (stop.stop_requested())
        throw pybind11::error_already_set();
}

} // namespace kernlathe::python
