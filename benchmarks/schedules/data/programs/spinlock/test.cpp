#include "spinlock.hpp"
#include <cassert>
#include <thread>

int main() {
    Spinlock spinlock;
    std::atomic<int> inside{0};
    auto enter = [&] {
        spinlock.lock();
        assert(++inside == 1);
        inside--;
        spinlock.unlock();
    };
    std::thread one(enter), other(enter);
    one.join(), other.join();
}
