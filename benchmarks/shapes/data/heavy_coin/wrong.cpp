#include <bits/stdc++.h>
using namespace std;

int main() {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    int first = 1, count;
    string side;
    cin >> count;
    while (count > 2) {
        int k = count / 3;
        cout << "? " << first << " " << first + k << " " << k << endl;
        cin >> side;
        first += side == "left" ? 0 : side == "right" ? k : 2 * k;
        count = side == "equal" ? count - 2 * k : k;
    }
    if (count == 2) {
        cout << "? " << first << " " << first + 1 << " 1\n";
        cin >> side;
        first += side == "right";
    }
    cout << "! " << first << endl;
}
