n, x = map(int, input().split())
places = sorted([0, x, *map(int, input().split())])
print(max(after - before for before, after in zip(places, places[1:])))
