from itertools import groupby


def packed_row_size(pixels):
    size = 0
    for shade, run in groupby(pixels):
        records = len(list(run)) // 255 + 1
        size += records * (2 if shade else 1)
    return size
