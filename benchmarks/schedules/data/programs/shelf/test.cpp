#include "shelf.hpp"
#include <cassert>
#include <thread>

int main() {
    Shelf left(1), right(2);
    std::thread one([&] { left.swap_with(right); }), other([&] { right.swap_with(left); });
    one.join(), other.join();
    assert(left.books() == 1);
}
