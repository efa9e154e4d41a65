from math import prod


def till_receipt(bill):
    return sum(prod(map(int, term.split("*"))) for term in bill.split("+"))
