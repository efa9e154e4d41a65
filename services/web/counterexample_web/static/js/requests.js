export class Problem extends Error {
  constructor({ title, message }, status) {
    super(message);
    this.title = title;
    this.status = status;
    this.isPassing = status === 0 || status === 429 || status >= 500;
  }
}

const UNREACHABLE = { title: "The server is not answering", message: "Nothing was lost. Try again in a moment." };
const TOO_LARGE = { title: "That is too large", message: "A problem or a program may have 1 MiB." };

/** Returns the JSON of the answer, or throws a Problem. */
export async function ask(address, options = {}) {
  const response = await fetch(address, { ...options, headers: { Accept: "application/json" } }).catch(() => null);
  // A proxy's own refusal is not JSON.
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  throw new Problem(answer ?? (response?.status === 413 ? TOO_LARGE : UNREACHABLE), response?.status ?? 0);
}
