def alarm_rule(rule):
    words = {"T": "True", "F": "False", "!": "not", "&": "and", "|": "or"}
    return eval(" ".join(words.get(ch, ch) for ch in rule))
