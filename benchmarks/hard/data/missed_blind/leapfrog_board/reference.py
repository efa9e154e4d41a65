def best_finish(points):
    def totals(i):
        moves = [j for j in (i + 2, i + 3) if j < len(points)]
        if not moves:
            return [points[i]]
        return [points[i] + t for j in moves for t in totals(j)]

    return max(totals(0))
