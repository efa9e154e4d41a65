def cheapest_toll_route(tolls):
    a = b = c = 0
    for toll in tolls:
        a, b, c = b, c, toll + min(a, b, c)
    return min(a, b, c)
