#include "statistics.hpp"
#include <cassert>
#include <thread>

int main() {
    Statistics statistics;
    std::thread adder([&] { statistics.add(5); statistics.add(5); });
    auto seen = statistics.snapshot();
    adder.join();
    assert(seen.sum == 5 * seen.count);
}
