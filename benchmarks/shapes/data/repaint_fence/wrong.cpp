#include <bits/stdc++.h>
using namespace std;

int boards[200001];

void solve() {
    int n, most = 0;
    cin >> n;
    for (int i = 0; i < n; i++) {
        int colour;
        cin >> colour;
        most = max(most, ++boards[colour]);
    }
    cout << n - most << "\n";
    fill(boards, boards + n, 0);
}

int main() {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    int t;
    cin >> t;
    while (t--) solve();
}
