// @ts-check
// Sends the validator's form without leaving the page, so that the text outlasts any refusal. The
// server can't give back a text that it had no room to read, and a proxy's error page never would.

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function validate(form, button) {
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form, button)) {
    if (typeof value === "string") body.append(name, value);
  }
  const page = await fetch(form.action, { method: "POST", body })
    .then((reply) => reply.text())
    .then((text) => new DOMParser().parseFromString(text, "text/html"))
    .catch(() => undefined);

  if (page?.getElementById("verdict")) {
    document.body.replaceChildren(...page.body.childNodes);
    document.getElementById("verdict")?.focus();
    return;
  }
  const refusal = document.getElementById("refusal");
  if (!refusal) return;
  const reason = page?.querySelector("#refusal > p")?.textContent ?? "The registry didn't answer.";
  refusal.textContent = `${reason} Your text is still here.`;
  refusal.hidden = false;
  refusal.focus();
}

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || event.target.id !== "validator") return;
  event.preventDefault();
  void validate(event.target, event.submitter);
});
