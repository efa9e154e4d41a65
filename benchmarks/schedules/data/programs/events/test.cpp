#include "events.hpp"
#include <cassert>
#include <thread>

int main() {
    Events events;
    auto *listener = new Listener;
    events.subscribe(listener);
    std::thread publisher([&] { events.publish(); });
    events.unsubscribe();
    delete listener;
    publisher.join();
}
