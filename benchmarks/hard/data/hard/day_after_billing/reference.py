from datetime import date, timedelta


def day_after(year, month, day):
    after = date(year, month, day) + timedelta(days=1)
    return [after.year, after.month, after.day]
