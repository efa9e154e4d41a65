def served(events):
    ring, head, size, result = [0] * 16, 0, 0, []
    for event in events:
        if event:
            if size == len(ring):
                ring += [0] * size
            ring[(head + size) % len(ring)] = event
            size += 1
        elif size:
            result.append(ring[head])
            head = (head + 1) % len(ring)
            size -= 1
    return result
