def matching_statements(changes, target):
    seen = {}  # string keys have a randomised hash
    balance = answer = 0
    for change in changes:
        key = str(balance)
        seen[key] = seen.get(key, 0) + 1
        balance += change
        answer += seen.get(str(balance - target), 0)
    return answer
