from itertools import groupby


def widest_trip_range(altitudes):
    trips = [list(run) for flying, run in groupby(altitudes, bool) if flying]
    return max((max(trip) - min(trip) for trip in trips), default=0)
