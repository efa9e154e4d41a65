long long count_bus_clashes(vector<int> starts, int period) {
    map<int, int> slots;
    for (int start : starts) slots[start % period]++;
    long long pairs = 0;
    for (auto& slot : slots) {
        long long buses = slot.second;
        pairs += buses * (buses - 1) / 2;
    }
    return pairs;
}
