function encrypt(s, shift) {
  const codes = Array.from(s, (letter) => ((letter.charCodeAt(0) - 97 + shift) % 26) + 97);
  return String.fromCharCode(...codes);
}
