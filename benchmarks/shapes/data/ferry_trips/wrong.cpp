class Solution {
public:
    long long countTrips(vector<int>& queues, int capacity) {
        long long trips = 0;
        for (int people : queues) trips += (people + capacity - 1) / capacity;
        return trips;
    }
};
