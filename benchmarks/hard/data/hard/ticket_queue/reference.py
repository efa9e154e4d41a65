def served(events):
    waiting, result = [], []
    for event in events:
        if event:
            waiting.append(event)
        elif waiting:
            result.append(waiting.pop(0))
    return result
