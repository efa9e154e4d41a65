function preview(message, limit) {
  const characters = [...message];
  return characters.length <= limit ? message : characters.slice(0, limit).join("") + "...";
}
