class Solution {
public:
    long long countTrips(vector<int>& queues, int capacity) {
        return accumulate(queues.begin(), queues.end(), 0LL, [&](long long trips, int people) {
            return trips + people / capacity + (people % capacity != 0);
        });
    }
};
