#pragma once
#include <atomic>
#include <future>

class Reply {
public:
    std::future<int> answer() { return promise_.get_future(); }

    bool offer(int value) {
        if (given_) return false;
        promise_.set_value(value);
        given_ = true;
        return true;
    }

private:
    std::promise<int> promise_;
    std::atomic<bool> given_{false};
};
