def kiln_queue(minutes):
    clock = total = 0
    stack = [minutes]
    while stack:
        part = stack.pop()
        if not part:
            continue
        pivot = part[len(part) // 2]
        same = [m for m in part if m == pivot]
        if len(same) == len(part):
            for m in part:
                clock += m
                total += clock
        else:
            stack.append([m for m in part if m > pivot])
            stack.append(same)
            stack.append([m for m in part if m < pivot])
    return total
