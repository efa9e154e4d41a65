long long equalPairs(vector<int>& socks) {
    map<int, int> counts;
    for (int colour : socks) counts[colour]++;
    long long pairs = 0;
    for (auto [colour, count] : counts) pairs += 1LL * count * (count - 1) / 2;
    return pairs;
}
