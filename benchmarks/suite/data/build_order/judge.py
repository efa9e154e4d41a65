from graphlib import CycleError, TopologicalSorter


def is_legal(n, rules):
    return (
        type(n) is int
        and 1 <= n <= 500
        and type(rules) is list
        and len(rules) <= 5000
        and all(isinstance(rule, list | tuple) and len(rule) == 2 and rule[0] != rule[1] for rule in rules)
        and all(type(module) is int and 0 <= module < n for rule in rules for module in rule)
    )


def is_right(n, rules, answer):
    if not isinstance(answer, list | tuple) or any(type(module) is not int for module in answer):
        return False
    sorter = TopologicalSorter()
    for a, b in rules:
        sorter.add(b, a)
    try:
        sorter.prepare()
    except CycleError:
        return len(answer) == 0
    place = {module: i for i, module in enumerate(answer)}
    return sorted(answer) == list(range(n)) and all(place[a] < place[b] for a, b in rules)
