def print_finish_times(pages):
    finish = [0] * len(pages)
    now = 0
    for length, i in sorted((p, i) for i, p in enumerate(pages)):
        now += length
        finish[i] = now
    return finish
