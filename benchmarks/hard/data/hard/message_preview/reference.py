def preview(message, limit):
    return message if len(message) <= limit else message[:limit] + "..."
