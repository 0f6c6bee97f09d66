// The protocol sends a body even with GET, which fetch refuses to do. Node's own client will. It is looked up only
// when it is needed, and typed here, so that the package still builds for browsers.

interface Incoming {
  statusCode: number;
  headers: Record<string, string>;
}

interface NodeModules {
  getBuiltinModule(name: "stream"): { Readable: { toWeb(stream: Incoming): ReadableStream<Uint8Array> } };
  getBuiltinModule(name: string): {
    request(
      url: URL,
      options: object,
      onResponse: (incoming: Incoming) => void,
    ): { on(event: "error", listener: (error: Error) => void): { end(body: Uint8Array): void } };
  };
}

export async function getWithBody(url: URL, init: RequestInit): Promise<Response> {
  const node = (globalThis as unknown as { process?: NodeModules }).process;
  if (!node) throw Object.assign(new Error("only Node.js can send a GET with a body"), { syscall: "connect" });
  const body = new TextEncoder().encode(init.body as string);
  const headers: Record<string, string | number> = { "content-length": body.length };
  new Headers(init.headers).forEach((value, name) => (headers[name] = value));
  const incoming = await new Promise<Incoming>((resolve, reject) => {
    const client = node.getBuiltinModule(url.protocol.slice(0, -1));
    client.request(url, { headers, signal: init.signal }, resolve).on("error", reject).end(body);
  });
  const stream = node.getBuiltinModule("stream").Readable.toWeb(incoming);
  const status = incoming.statusCode;
  return new Response([204, 205, 304].includes(status) ? null : stream, { status, headers: incoming.headers });
}
