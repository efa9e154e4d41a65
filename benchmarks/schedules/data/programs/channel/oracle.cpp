#include "channel.hpp"
#include <cassert>
#include <thread>

int main() {
    Channel there, back;
    std::thread echo([&] { back.send(there.receive() + 1); });
    there.send(1);
    assert(back.receive() == 2);
    echo.join();
}
