def day_after(year, month, day):
    is_leap = year % 4 == 0 and year % 100 != 0
    if month == 2 and day == 28 and not is_leap:
        return [year, 3, 1]
    return [year, month, day + 1]
