#include "spinlock.hpp"
#include <cassert>
#include <thread>

int main() {
    Spinlock spinlock;
    int count = 0;
    auto add = [&] {
        for (int i = 0; i < 3; i++) spinlock.lock(), count++, spinlock.unlock();
    };
    std::thread first(add), second(add), third(add);
    first.join(), second.join(), third.join();
    assert(count == 9);
}
