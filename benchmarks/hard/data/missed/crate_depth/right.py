def crate_depth(manifest):
    depth = best = 0
    quoted = escaped = False
    for c in manifest:
        if quoted:
            if c == "'" and not escaped:
                quoted = False
            escaped = c == "^" and not escaped
        elif c == "'":
            quoted = True
        elif c == "[":
            depth += 1
            best = max(best, depth)
        elif c == "]":
            depth -= 1
    return best
