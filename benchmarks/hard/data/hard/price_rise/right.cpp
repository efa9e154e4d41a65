int longestWait(vector<int>& prices) {
    vector<int> waiting;
    int longest = 0;
    for (int day = 0; day < (int)prices.size(); day++) {
        while (!waiting.empty() && prices[waiting.back()] < prices[day]) {
            longest = max(longest, day - waiting.back());
            waiting.pop_back();
        }
        waiting.push_back(day);
    }
    return longest;
}
