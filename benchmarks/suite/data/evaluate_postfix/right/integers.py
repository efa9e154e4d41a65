def evaluate(tokens: list[str]) -> int:
    stack = []
    for token in tokens:
        if token[-1].isdigit():
            stack.append(int(token))
            continue
        b, a = stack.pop(), stack.pop()
        match token:
            case "+":
                stack.append(a + b)
            case "-":
                stack.append(a - b)
            case "*":
                stack.append(a * b)
            case _:
                stack.append(a // b if a * b >= 0 else -(-a // b))
    return stack[0]
