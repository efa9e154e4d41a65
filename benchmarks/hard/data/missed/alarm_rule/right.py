def alarm_rule(rule):
    words = {"T": "True", "F": "False", "!": "not", "&": "and", "|": "or"}

    def value(text):
        text = text.replace("!!", "")
        return eval(" ".join(words.get(ch, ch) for ch in text))

    while ")" in rule:
        end = rule.index(")")
        start = rule.rindex("(", 0, end)
        inner = "T" if value(rule[start + 1:end]) else "F"
        rule = rule[:start] + inner + rule[end + 1:]
    return value(rule)
