#include "reply.hpp"
#include <cassert>
#include <thread>

int main() {
    Reply reply;
    auto answer = reply.answer();
    auto offer = [&](int value) { return reply.offer(value) ? value : 0; };
    auto one = std::async(std::launch::async, offer, 1), other = std::async(std::launch::async, offer, 2);
    int own = offer(4);
    assert(answer.get() == one.get() + other.get() + own);
}
