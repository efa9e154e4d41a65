#include "memo.hpp"
#include <cassert>
#include <thread>

int main() {
    Memo memo;
    int computed = 0;
    auto ask = [&] { memo.get(3, [&](int key) { return computed++, key * key; }); };
    std::thread one(ask), other(ask);
    one.join(), other.join();
    assert(computed == 1);
}
