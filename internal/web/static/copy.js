// @ts-check
// The copy buttons stay hidden without this script, and on plain http, where there is no clipboard.
document.documentElement.classList.toggle("can-copy", window.isSecureContext);

document.addEventListener("click", ({ target: button }) => {
  if (!(button instanceof HTMLButtonElement) || !button.matches(".copy")) return;
  navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? "").then(
    () => (button.textContent = "Copied"),
    () => (button.textContent = "Not copied"),
  );
  button.addEventListener("blur", () => (button.textContent = "Copy"), { once: true });
});
