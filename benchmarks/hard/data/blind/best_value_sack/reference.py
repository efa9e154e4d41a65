from fractions import Fraction


def best_value_sack(sacks):
    return min(range(len(sacks)), key=lambda i: Fraction(sacks[i][0], sacks[i][1]))
