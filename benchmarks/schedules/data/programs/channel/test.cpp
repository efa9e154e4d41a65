#include "channel.hpp"
#include <cassert>
#include <thread>

int main() {
    Channel channel;
    std::thread sender([&] { channel.send(42); });
    assert(channel.receive() == 42);
    sender.join();
}
