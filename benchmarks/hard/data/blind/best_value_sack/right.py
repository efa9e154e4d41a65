def best_value_sack(sacks):
    best = 0
    for i, (price, grams) in enumerate(sacks):
        if price * sacks[best][1] < sacks[best][0] * grams:
            best = i
    return best
