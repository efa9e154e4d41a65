def mirror_cuts(ribbon):
    mod, base = 998244353, 257
    forward = backward = count = 0
    power = 1
    for i, letter in enumerate(ribbon):
        forward = (forward * base + ord(letter)) % mod
        backward = (backward + power * ord(letter)) % mod
        power = power * base % mod
        if forward == backward:
            count += 1
    return count
