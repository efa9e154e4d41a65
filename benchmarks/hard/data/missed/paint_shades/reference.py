from fractions import Fraction


def paint_shades(recipes):
    return len({Fraction(blue, white) for blue, white in recipes})
