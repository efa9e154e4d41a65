#include "executor.hpp"
#include <cassert>
#include <thread>

int main() {
    int digits = 0;
    auto caller = std::this_thread::get_id();
    {
        Executor idle, executor;
        for (int digit = 1; digit <= 3; digit++)
            executor.post([&, digit] { digits = 10 * digits + digit; assert(std::this_thread::get_id() != caller); });
    }
    assert(digits == 123);
}
