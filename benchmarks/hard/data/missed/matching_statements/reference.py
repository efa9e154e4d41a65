def matching_statements(changes, target):
    answer = 0
    for i in range(len(changes)):
        total = 0
        for j in range(i, len(changes)):
            total += changes[j]
            if total == target:
                answer += 1
    return answer
