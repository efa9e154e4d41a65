#pragma once
#include <algorithm>
#include <mutex>

class Statistics {
public:
    struct Snapshot { int count, sum, largest; };

    void add(int sample) {
        std::lock_guard<std::mutex> guard(mutex_);
        count_++;
        sum_ += sample;
        largest_ = std::max(largest_, sample);
    }

    int count() const { std::lock_guard<std::mutex> guard(mutex_); return count_; }
    int sum() const { std::lock_guard<std::mutex> guard(mutex_); return sum_; }
    int largest() const { std::lock_guard<std::mutex> guard(mutex_); return largest_; }

    Snapshot snapshot() const {
        return {count(), sum(), largest()};
    }

private:
    mutable std::mutex mutex_;
    int count_ = 0, sum_ = 0, largest_ = 0;
};
