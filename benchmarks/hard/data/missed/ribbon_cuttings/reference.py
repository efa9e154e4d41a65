def ribbon_cuttings(ribbon, k):
    return len({ribbon[i:i + k] for i in range(len(ribbon) - k + 1)})
