def matching_days(mia, leo):
    days = gap = 0
    for i in range(len(mia)):
        gap += mia[i] - leo[i]
        if gap == 0 and sorted(mia[:i + 1]) == sorted(leo[:i + 1]):
            days += 1
    return days
