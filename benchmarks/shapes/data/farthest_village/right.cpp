#include <bits/stdc++.h>
using namespace std;

vector<int> roads[200001];

int height(int village, int parent) {
    int best = 0;
    for (int next : roads[village])
        if (next != parent) best = max(best, 1 + height(next, village));
    return best;
}

int main() {
    int n;
    scanf("%d", &n);
    for (int i = 1, u, v; i < n; i++) {
        scanf("%d %d", &u, &v);
        roads[u].push_back(v);
        roads[v].push_back(u);
    }
    printf("%d\n", height(1, 0));
}
