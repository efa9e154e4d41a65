def invoice_total(expression):
    return eval(expression) % (10**9 + 7)
