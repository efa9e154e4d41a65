#pragma once
#include <mutex>

struct Listener {
    int heard = 0;
    void hear() { heard++; }
};

class Events {
public:
    void subscribe(Listener *listener) {
        std::lock_guard<std::mutex> guard(mutex_);
        listener_ = listener;
    }

    void unsubscribe() { subscribe(nullptr); }

    void publish() {
        std::unique_lock<std::mutex> lock(mutex_);
        Listener *listener = listener_;
        lock.unlock();
        if (listener) listener->hear();
    }

private:
    std::mutex mutex_;
    Listener *listener_ = nullptr;
};
