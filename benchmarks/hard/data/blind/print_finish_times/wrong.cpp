vector<int> print_finish_times(vector<int> pages) {
    int n = pages.size();
    vector<int> order(n), finish(n);
    for (int i = 0; i < n; i++) order[i] = i;
    sort(order.begin(), order.end(), [&](int a, int b) { return pages[a] < pages[b]; });
    int now = 0;
    for (int i : order) {
        now += pages[i];
        finish[i] = now;
    }
    return finish;
}
