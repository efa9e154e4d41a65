#include "events.hpp"
#include <cassert>
#include <thread>

int main() {
    Events events;
    Listener listener;
    events.subscribe(&listener);
    events.publish();
    std::thread publisher([&] { events.publish(), events.publish(); });
    events.unsubscribe();
    int heard = listener.heard;
    publisher.join();
    assert(heard >= 1 && listener.heard == heard);
}
