def short_count(views):
    if views < 1000:
        return str(views)
    size = 1
    for unit in "KMB":
        size *= 1000
        tenths = (views * 10 + size // 2) // size
        if views < size * 1000:
            return f"{tenths // 10}.{tenths % 10}{unit}"
    raise ValueError(views)
