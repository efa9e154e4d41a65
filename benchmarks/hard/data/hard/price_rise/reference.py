def longestWait(prices):
    days = range(len(prices))
    return max(next((later - day for later in days[day:] if prices[later] > prices[day]), 0) for day in days)
