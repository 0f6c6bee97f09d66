// One request to a provider: its redirects, the size of its reply, and whether it can have had an effect.
import { causeOf, shownUrl } from "./errors.js";
import { getWithBody } from "./node-get.js";

export type Fetch = (url: URL, init: RequestInit) => Promise<Response>;

export interface Outgoing {
  method: string;
  url: URL;
  headers: Headers;
  body?: string | undefined;
  maxBytes: number;
  signal: AbortSignal;
}

export interface Reply {
  status: number;
  headers: Headers;
  body: Uint8Array;
  /** The provider acted, and then redirected to the outcome. */
  seeOther: boolean;
}

/** A request that got no usable reply. Only after `no_connection` is it certain that the provider has not acted. */
export class BrokenExchange extends Error {
  constructor(
    readonly reason: "no_connection" | "connection_lost" | "redirect" | "reply_too_large",
    message: string,
  ) {
    super(message);
  }
}

const maxRedirects = 5;

/** Reads an absolute http or https URL. A placeholder in the host is refused, so an execution id can't choose one. */
export function webUrl(text: string | undefined): URL | undefined {
  return text && /^https?:\/\/[^/?#\\{}\s]+([/?#]|$)/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

/** Whether what is sent to a URL stays private on the way: it is https, or http to this machine. */
export function isSecure(url: URL): boolean {
  return url.protocol === "https:" || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
}

export function isHeaderValue(value: string): boolean {
  return /^[\t\x20-\x7e\x80-\xff]*$/.test(value);
}

export const defaultFetch: Fetch = (url, init) =>
  init.method === "GET" && init.body ? getWithBody(url, init) : fetch(url, init);

/** Follows redirects within one origin only, which keeps credentials and inputs there. */
export async function exchange(fetch: Fetch, request: Outgoing): Promise<Reply> {
  const { headers, signal } = request;
  let { method, url, body } = request;
  let seeOther = false;
  let hops = 0;
  try {
    for (; ; hops++) {
      // The error with which fetch refuses such a URL would quote it whole.
      if (url.username || url.password) throw new BrokenExchange("no_connection", "the URL holds a user or a password");
      const response = await fetch(url, { method, headers, body: body ?? null, signal, redirect: "manual" });
      const { status } = response;
      const location = [301, 302, 303, 307, 308].includes(status) && response.headers.get("Location");
      if (response.type === "opaqueredirect") throw notFollowed("a browser hides where it leads");
      if (!location)
        return { status, headers: response.headers, body: await read(response, request.maxBytes), seeOther };

      await response.body?.cancel();
      url = new URL(location, url);
      if (url.origin !== request.url.origin) throw notFollowed(`it leads to another origin, ${shownUrl(url)}`);
      if (hops === maxRedirects) throw notFollowed(`it came after ${maxRedirects} others`);
      if (body && status < 303) throw notFollowed(`HTTP ${status} would drop the request's body`);
      if (status === 303) [method, body, seeOther] = ["GET", undefined, true];
    }
  } catch (error) {
    if (error instanceof BrokenExchange && (hops === 0 || error.reason !== "no_connection")) throw error;
    throw new BrokenExchange(hops === 0 && neverConnected(error) ? "no_connection" : "connection_lost", causeOf(error));
  }
}

function notFollowed(why: string): BrokenExchange {
  return new BrokenExchange("redirect", `a redirect was not followed: ${why}`);
}

/** Reads at most so many bytes, counted after decompression. */
async function read(response: Response, maxBytes: number): Promise<Uint8Array> {
  let left = maxBytes;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      left -= chunk.length;
      if (left < 0) controller.terminate();
      else controller.enqueue(chunk);
    },
  });
  const body = await new Response(response.body?.pipeThrough(counter)).arrayBuffer();
  if (left < 0) throw new BrokenExchange("reply_too_large", `the reply is too large: more than ${maxBytes >> 10} KiB`);
  return new Uint8Array(body);
}

/** Node says at which step a request failed. Where nothing says so, the request may have been sent. */
function neverConnected(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.every(neverConnected);
  if (!(error instanceof Error)) return false;
  const { syscall, code } = error as { syscall?: string; code?: string };
  const early = syscall === "connect" || syscall === "getaddrinfo" || /CONNECT_TIMEOUT|CERT|SIGNATURE/.test(code ?? "");
  return early || neverConnected(error.cause);
}

/** How long a `Retry-After` header asks to wait. */
export function retryAfterMs(headers: Headers): number {
  const text = headers.get("Retry-After") ?? "";
  return /^\d+$/.test(text) ? Number(text) * 1000 : Math.max(Date.parse(text) - Date.now() || 0, 0);
}
