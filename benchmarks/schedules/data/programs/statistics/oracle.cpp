#include "statistics.hpp"
#include <cassert>
#include <thread>

int main() {
    Statistics statistics;
    auto add_and_look = [&](int sample) {
        statistics.add(sample);
        auto seen = statistics.snapshot();
        assert(seen.count == 1 ? seen.sum == sample && seen.largest == sample : seen.sum == 9 && seen.largest == 7);
    };
    std::thread one(add_and_look, 2), other(add_and_look, 7);
    one.join(), other.join();
    assert(statistics.count() == 2);
}
