import re


def crate_depth(manifest):
    bare = re.sub(r"'(?:\^.|[^'^])*'", "", manifest)
    return max(bare[:i].count("[") - bare[:i].count("]") for i in range(len(bare) + 1))
