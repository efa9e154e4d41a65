def decode(s):
    return s.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
