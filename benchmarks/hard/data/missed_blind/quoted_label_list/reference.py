import re


def count_labels(job):
    return len(re.findall(r"[a-z]+|'(?:[a-z,]|~~|~')*'", job))
