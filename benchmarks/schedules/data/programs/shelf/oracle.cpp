#include "shelf.hpp"
#include <cassert>
#include <thread>

int main() {
    Shelf a(1), b(2), c(4);
    std::thread first([&] { a.swap_with(b); }), second([&] { b.swap_with(c); }), third([&] { c.swap_with(a); });
    first.join(), second.join(), third.join();
    assert((a.books() | b.books() | c.books()) == 7);
    assert(a.books() == 1 || b.books() == 2 || c.books() == 4);
    assert(a.books() != 1 || b.books() != 2);
}
