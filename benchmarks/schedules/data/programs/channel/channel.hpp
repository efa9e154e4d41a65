#pragma once
#include <atomic>
#include <thread>

class Channel {
public:
    void send(int message) {
        message_ = message;
        is_sent_.store(true, std::memory_order_relaxed);
    }

    int receive() {
        while (!is_sent_.load(std::memory_order_relaxed)) std::this_thread::yield();
        return message_;
    }

private:
    int message_ = 0;
    std::atomic<bool> is_sent_{false};
};
