// @ts-check
// The copy buttons stay hidden without this script, and on plain http, where there is no clipboard.
for (const button of document.querySelectorAll("button.copy")) {
  if (!(button instanceof HTMLButtonElement) || !window.isSecureContext) continue;
  button.hidden = false;
  button.addEventListener("click", () => {
    navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? "").then(
      () => (button.textContent = "Copied"),
      () => (button.textContent = "Not copied"),
    );
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
}
