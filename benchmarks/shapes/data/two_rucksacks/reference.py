from itertools import compress, product

n = int(input())
weights = list(map(int, input().split()))
loads = (sum(compress(weights, chosen)) for chosen in product((0, 1), repeat=n))
print(min(max(load, sum(weights) - load) for load in loads))
