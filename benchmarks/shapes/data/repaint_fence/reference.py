from collections import Counter

for _ in range(int(input())):
    n = int(input())
    print(n - max(Counter(input().split()).values()))
