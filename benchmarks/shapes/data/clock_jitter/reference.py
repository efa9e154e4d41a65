from fractions import Fraction


def jitter(times: list[float]) -> float:
    exact = [Fraction(time) for time in times]
    mean = sum(exact) / len(exact)
    return float(sum((time - mean) ** 2 for time in exact) / len(exact))
