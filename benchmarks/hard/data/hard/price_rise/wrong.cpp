int longestWait(vector<int>& prices) {
    int n = prices.size(), longest = 0;
    for (int day = 0; day < n; day++) {
        int later = day + 1;
        while (later < n && prices[later] <= prices[day]) later++;
        if (later < n) longest = max(longest, later - day);
    }
    return longest;
}
