#pragma once
#include <atomic>
#include <thread>

class Spinlock {
public:
    void lock() {
        while (held_.load(std::memory_order_acquire)) std::this_thread::yield();
        held_.store(true, std::memory_order_release);
    }

    void unlock() { held_.store(false, std::memory_order_release); }

private:
    std::atomic<bool> held_{false};
};
