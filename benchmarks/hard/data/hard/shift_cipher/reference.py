def encrypt(s, shift):
    return "".join(chr((ord(letter) - 97 + shift) % 26 + 97) for letter in s)
