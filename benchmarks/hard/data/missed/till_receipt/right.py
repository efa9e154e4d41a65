import re


def till_receipt(bill):
    while "*" in bill:
        m = re.search(r"(\d+)\*(\d+)", bill)
        product = int(m.group(1)) * int(m.group(2))
        bill = bill.replace(m.group(0), str(product), 1)
    return sum(int(part) for part in bill.split("+"))
