def decode(s):
    return s.replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">")
