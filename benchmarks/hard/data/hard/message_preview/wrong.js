function preview(message, limit) {
  return message.length <= limit ? message : message.slice(0, limit) + "...";
}
