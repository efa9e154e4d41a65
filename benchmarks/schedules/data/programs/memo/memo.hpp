#pragma once
#include <functional>
#include <map>
#include <mutex>
#include <shared_mutex>

class Memo {
public:
    int get(int key, const std::function<int(int)> &compute) {
        {
            std::shared_lock<std::shared_mutex> reading(mutex_);
            auto found = values_.find(key);
            if (found != values_.end()) return found->second;
        }
        std::unique_lock<std::shared_mutex> writing(mutex_);
        return values_[key] = compute(key);
    }

private:
    std::shared_mutex mutex_;
    std::map<int, int> values_;
};
