from collections import deque


def kitchen_rail(events):
    rail = deque()
    served = []
    for event in events:
        if event:
            rail.append(event)
        elif rail:
            served.append(rail.popleft())
    return served
