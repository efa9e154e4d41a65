def needs_login(path):
    return path.startswith("/account")
