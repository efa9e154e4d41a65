"""How a report is shown. The terminal, JSON, Markdown, SARIF, MCP, GitHub and the web page all draw on this package.

`view` and `reviews` say what a report means, `words` holds the plurals and clipping, and each format has a module.
"""
