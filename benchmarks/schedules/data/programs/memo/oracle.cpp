#include "memo.hpp"
#include <cassert>
#include <thread>
#include <atomic>

int main() {
    Memo memo;
    std::atomic<int> computed{0};
    auto ask = [&](int key) { assert(memo.get(key, [&](int it) { return computed++, it + 10; }) == key + 10); };
    std::thread first(ask, 1), second(ask, 2), third(ask, 1);
    first.join(), second.join(), third.join();
    assert(computed == 2);
}
