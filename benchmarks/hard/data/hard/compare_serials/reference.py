def compareSerials(a, b):
    return (int(a) > int(b)) - (int(a) < int(b))
