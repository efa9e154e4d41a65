"""Files that by their names hold keys or passwords, whether or not git ignores them."""

import re

_PRIVATE = re.compile(
    r"\.env(?:rc|[._~-].*)?|.*\.env(?:\.(?:local|bak|old|orig)|~)?|\.(?:flaskenv|dev\.vars)"
    r"|[._]netrc|\.(?:npmrc|pypirc|pgpass|git-credentials|ssh|aws|gnupg|kube)|id_(?:rsa|dsa|ecdsa|ed25519)",
    re.IGNORECASE | re.DOTALL,
)
_TEMPLATE = re.compile(r"\.env.*[._-](?:example|sample|template|dist)|(?:example|sample)\.env", re.IGNORECASE)


def is_private(path: str) -> bool:
    """Says whether the file, or any folder on its path, is named like one that holds keys."""
    return any(_PRIVATE.fullmatch(name) and not _TEMPLATE.fullmatch(name) for name in path.split("/"))
