def check(n, rules, answer, expected):
    if not expected or not isinstance(answer, list):
        return answer == expected
    place = {module: at for at, module in enumerate(answer)}
    return len(answer) == n and place.keys() == set(range(n)) and all(place[a] < place[b] for a, b in rules)
