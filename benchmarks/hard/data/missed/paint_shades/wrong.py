def paint_shades(recipes):
    shades = set()
    for blue, white in recipes:
        shades.add(blue / white)
    return len(shades)
