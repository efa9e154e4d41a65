def alarm_rule(rule):
    words = {"T": "True", "F": "False", "!": "not", "&": "and", "|": "or"}

    def value(text):
        text = text.replace("!!", "")
        return eval(" ".join(words.get(ch, ch) for ch in text))

    return value(rule)
