#pragma once
#include <mutex>
#include <utility>

class Shelf {
public:
    explicit Shelf(int books) : books_(books) {}

    int books() {
        std::lock_guard<std::mutex> guard(mutex_);
        return books_;
    }

    void swap_with(Shelf &other) {
        std::lock_guard<std::mutex> mine(mutex_);
        std::lock_guard<std::mutex> theirs(other.mutex_);
        std::swap(books_, other.books_);
    }

private:
    std::mutex mutex_;
    int books_;
};
