def matching_statements(changes, target):
    SIZE = 49157
    buckets = [[] for _ in range(SIZE)]

    def find(key):
        for entry in buckets[key % SIZE]:
            if entry[0] == key:
                return entry
        return None

    balance = answer = 0
    for change in changes:
        entry = find(balance)
        if entry:
            entry[1] += 1
        else:
            buckets[balance % SIZE].append([balance, 1])
        balance += change
        entry = find(balance - target)
        if entry:
            answer += entry[1]
    return answer
