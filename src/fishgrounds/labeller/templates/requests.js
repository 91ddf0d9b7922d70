// Asking the server, one action at a time.

const token = new URLSearchParams(location.search).get("token");

/** The server could not do what was asked. The message is for the person. */
class Refusal extends Error {}

/** A GET, or with a body a POST. It gives the answer's JSON. */
async function ask(path, body) {
  const request = {
    method: body ? "POST" : "GET",
    headers: {"Authorization": `Bearer ${token}`, "Content-Type": "application/json"},
    body: JSON.stringify(body),
  };
  const response = await fetch(path, request).catch(() => null);
  if (!response) throw new Refusal(TEXT.unreachable);
  if (!response.ok) throw new Refusal(await response.text());
  return response.json();
}

/** Runs actions one after another, so that quick hands cannot overtake a save. */
class Turns {
  constructor(onError) {
    this.onError = onError;
    this.waiting = 0;
    this.latest = Promise.resolve();
  }

  take(action) {
    this.#count(1);
    this.latest = this.latest.then(action).catch(this.onError).finally(() => this.#count(-1));
    return this.latest;
  }

  #count(change) {
    this.waiting += change;
    document.body.setAttribute("aria-busy", this.waiting > 0);
  }
}
