#include "executor.hpp"
#include <cassert>
#include <thread>

int main() {
    int done = 0;
    {
        Executor executor;
        executor.post([&] { done++; });
    }
    assert(done == 1);
}
