// Talks to the server that served this page.

let key = "";

export class KeyNeeded extends Error {}

export function setKey(value) {
  key = value;
}

export function pause(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    setTimeout(() => (signal?.aborted ? reject(signal.reason) : resolve()), milliseconds);
  });
}

/** Never returns once `signal` is aborted, so a late reply cannot reach the page. */
export async function call(route, body, signal, retries = 3) {
  const response = await fetch(`v1/${route}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.status === 401) throw new KeyNeeded(key && "That key is wrong.");
  if (response.status === 503 && retries) {
    await pause(1000 * (Number(response.headers.get("Retry-After")) || 1), signal);
    return call(route, body, signal, retries - 1);
  }
  const answer = await response.json().catch(() => null);
  signal?.throwIfAborted();
  if (response.ok && answer) return answer;
  throw new Error(`The server said: ${answer?.detail ?? response.statusText}`);
}
