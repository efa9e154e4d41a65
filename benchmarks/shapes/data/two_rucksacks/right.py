input()
weights = list(map(int, input().split()))
possible = 1
for weight in weights:
    possible |= possible << weight
load = (sum(weights) + 1) // 2
while not possible >> load & 1:
    load += 1
print(load)
