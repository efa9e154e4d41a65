#include <fstream>
#include <iostream>
#include <set>

int reject(const char* why) {
    std::cerr << "wrong answer " << why << "\n";
    return 1;
}

int main(int, char** argv) {
    std::ifstream input(argv[1]), output(argv[2]), answer(argv[3]);
    long long n, k, jury, share, total = 0, count = 0;
    input >> n >> k;
    answer >> jury;
    std::set<long long> shares;
    for (; output >> share; count++) {
        shares.insert(share);
        total += share;
    }
    if (count == 1 && total == -1) return jury == -1 ? 0 : reject("there is a way");
    if (count != k || (long long)shares.size() != k) return reject("expected k different shares");
    if (*shares.begin() < 1 || total != n) return reject("the shares must be positive and add up to n");
    return 0;
}
