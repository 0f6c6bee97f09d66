// @ts-check
// A browser may keep a page alive for its Back button, even one marked no-store. A private page
// empties itself first, and on its return asks the server again, as the session may have ended.
window.addEventListener("pagehide", ({ persisted }) => {
  if (!persisted) return;
  document.title = "";
  document.body.replaceChildren();
});

window.addEventListener("pageshow", ({ persisted }) => {
  // Unlike a reload, this never sends a form again.
  if (persisted) location.replace(location.pathname + location.search);
});
