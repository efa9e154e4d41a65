def needs_login(path):
    return path.split("/")[:2] == ["", "account"]
