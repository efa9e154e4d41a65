def mirror_cuts(ribbon):
    mod, base = 998244353, 257
    forward = backward = count = 0
    power = 1
    mirror = ribbon[::-1]
    for i, letter in enumerate(ribbon):
        forward = (forward * base + ord(letter)) % mod
        backward = (backward + power * ord(letter)) % mod
        power = power * base % mod
        if forward == backward and ribbon.startswith(mirror[-i - 1 :]):
            count += 1
    return count
