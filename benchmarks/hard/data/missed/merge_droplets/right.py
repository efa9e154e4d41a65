def merge_droplets(volumes):
    tube = []
    for volume in volumes:
        while tube and tube[-1] == volume:
            volume += tube.pop()
        tube.append(volume)
    return tube
