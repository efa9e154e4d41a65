from math import gcd


def paint_shades(recipes):
    shades = set()
    for blue, white in recipes:
        g = gcd(blue, white)
        shades.add((blue // g, white // g))
    return len(shades)
