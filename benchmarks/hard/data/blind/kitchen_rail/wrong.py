def kitchen_rail(events):
    ring = [0] * 16
    head = size = 0
    served = []
    for event in events:
        if event:
            if size == len(ring):
                ring = ring + [0] * size
            ring[(head + size) % len(ring)] = event
            size += 1
        elif size:
            served.append(ring[head])
            head = (head + 1) % len(ring)
            size -= 1
    return served
