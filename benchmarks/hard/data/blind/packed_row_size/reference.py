def packed_row_size(pixels):
    size = 0
    room = 0
    last = None
    for shade in pixels:
        if shade != last or room == 0:
            size += 2 if shade else 1
            room = 255
            last = shade
        room -= 1
    return size
