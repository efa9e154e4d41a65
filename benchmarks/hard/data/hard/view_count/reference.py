from decimal import ROUND_HALF_UP, Decimal


def short_count(views):
    if views < 1000:
        return str(views)
    figures = [(Decimal(views) / 1000**power).quantize(Decimal("0.1"), ROUND_HALF_UP) for power in (1, 2, 3)]
    return next(f"{figure}{unit}" for figure, unit in zip(figures, "KMB", strict=True) if figure < 1000)
