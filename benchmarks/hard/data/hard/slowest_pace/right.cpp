int slowestPace(vector<int>& piles, int hours) {
    int low = 1, high = *max_element(piles.begin(), piles.end());
    while (low < high) {
        int pace = low + (high - low) / 2;
        long long needed = 0;
        for (int pile : piles) needed += (pile - 1) / pace + 1;
        if (needed <= hours) high = pace;
        else low = pace + 1;
    }
    return low;
}
