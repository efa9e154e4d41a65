def can_split_chapters(pages, low, high):
    prefix = [0]
    for p in pages:
        prefix.append(prefix[-1] + p)
    cuts = [0]
    for end in prefix[1:]:
        if any(low <= end - cut <= high for cut in cuts):
            cuts.append(end)
    return cuts[-1] == prefix[-1]
