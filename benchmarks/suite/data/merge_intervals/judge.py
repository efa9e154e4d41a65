from collections import Counter


def is_legal(intervals):
    return (
        type(intervals) is list
        and len(intervals) <= 5 * 10**4
        and all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in intervals)
        and all(type(start) is int and type(end) is int and 0 <= start <= end <= 10**9 for start, end in intervals)
    )


def is_right(intervals, answer):
    if not isinstance(answer, list | tuple) or not all(isinstance(pair, list | tuple) for pair in answer):
        return False
    starts, ends = Counter(start for start, _ in intervals), Counter(end for _, end in intervals)
    periods, active = [], 0
    for moment in sorted(starts.keys() | ends.keys()):
        if active == 0:
            periods.append([moment])
        active += starts[moment] - ends[moment]
        if active == 0:
            periods[-1].append(moment)
    return [list(pair) for pair in answer] == periods
