#include "reply.hpp"
#include <cassert>
#include <thread>

int main() {
    Reply reply;
    auto answer = reply.answer();
    auto one = std::async(std::launch::async, [&] { reply.offer(1); });
    auto other = std::async(std::launch::async, [&] { reply.offer(2); });
    assert(answer.get() > 0);
    one.get(), other.get();
}
