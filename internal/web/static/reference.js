// @ts-check
// Starts Swagger UI from a file, as the Content-Security-Policy allows no inline script.

/** @typedef {{ domNode: Element, url: string, deepLinking: boolean, validatorUrl: null }} Options */
const page = /** @type {typeof window & { SwaggerUIBundle: (options: Options) => unknown }} */ (window);

const viewer = document.getElementById("reference");
if (viewer?.dataset.url) {
  // By default the viewer would show the document to a validator on another host.
  page.SwaggerUIBundle({ domNode: viewer, url: viewer.dataset.url, deepLinking: true, validatorUrl: null });
}
