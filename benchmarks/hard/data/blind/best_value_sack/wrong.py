def best_value_sack(sacks):
    best = 0
    for i, (price, grams) in enumerate(sacks):
        if price / grams < sacks[best][0] / sacks[best][1]:
            best = i
    return best
