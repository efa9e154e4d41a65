// The counter is atomic, so ThreadSanitizer has no complaint.
#include <atomic>
#include <cassert>
#include <thread>

std::atomic<int> visits{0};

void visit() {
    visits = visits + 1;
}

int main() {
    std::thread one(visit);
    std::thread other(visit);
    one.join();
    other.join();
    assert(visits == 2);
}
