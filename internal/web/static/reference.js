// @ts-check
// Starts Swagger UI from a file, as the Content-Security-Policy allows no inline script.

/** @typedef {{ get: (key: "method" | "path") => string }} Operation */
/** @typedef {(schema: unknown, type: string, options: unknown, example: unknown) => unknown} Sampler */
const page = /** @type {typeof window & { SwaggerUIBundle: (options: object) => unknown }} */ (window);

/**
 * Lets the examples be tried from the top down: a part is deleted after its use, and before the whole.
 * @param {Operation} a
 * @param {Operation} b
 */
function deletionsLast(a, b) {
  /** @param {Operation} operation */
  const place = (operation) => (operation.get("method") === "delete" ? 1 / operation.get("path").split("/").length : 0);
  return place(a) - place(b);
}

/** The viewer would take JSON Lines for JSON, and put the example in quotes. */
const keepJsonLines = {
  /** @this {{ fn: { getSampleSchema: Sampler } }} */
  afterLoad() {
    const sample = this.fn.getSampleSchema;
    this.fn.getSampleSchema = (schema, type, options, example) =>
      type === "application/x-ndjson" ? example : sample(schema, type, options, example);
  },
};

const viewer = document.getElementById("reference");
if (viewer?.dataset.url) {
  page.SwaggerUIBundle({
    domNode: viewer,
    url: viewer.dataset.url,
    deepLinking: true,
    // By default the viewer would show the document to a validator on another host.
    validatorUrl: null,
    operationsSorter: deletionsLast,
    plugins: [keepJsonLines],
  });
}
