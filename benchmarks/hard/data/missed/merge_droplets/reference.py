def merge_droplets(volumes):
    tube = []
    for volume in volumes:
        tube = tube + [volume]
        while len(tube) >= 2 and tube[-1] == tube[-2]:
            tube = tube[:-2] + [2 * tube[-1]]
    return tube
