def decode(s):
    result, at = [], 0
    while at < len(s):
        for entity, character in (("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">")):
            if s.startswith(entity, at):
                result.append(character)
                at += len(entity)
                break
        else:
            result.append(s[at])
            at += 1
    return "".join(result)
