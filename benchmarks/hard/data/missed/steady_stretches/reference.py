def steady_stretches(readings):
    total = 0
    for i in range(len(readings) - 1):
        for j in range(i + 1, len(readings)):
            if readings[j] - readings[j - 1] != readings[i + 1] - readings[i]:
                break
            total += 1
    return total
