// An OpenID provider on a free loopback port, for the sign-in tests of internal/web. Its argument is the
// registry's callback. It prints its issuer, signs in any name, and stops when its standard input closes.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

// Far more groups than a cookie could hold.
const groups = Array.from({ length: 300 }, () => randomUUID());
const claimsOf = (name) => ({ email: `${name}@acme.example`, email_verified: true, groups, realm_access: { roles: [`role-of-${name}`] } });

const provider = new Provider(issuer, {
  clients: [{ client_id: "registry", client_secret: "a secret & more", redirect_uris: [process.argv[2]] }],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["groups", "realm_access"] },
  ttl: { IdToken: 60, AccessToken: 600, Grant: 600, Interaction: 600, Session: 600 },
  findAccount: (_, name) => ({ accountId: name, claims: () => ({ sub: name, ...claimsOf(name) }) }),
  extraTokenClaims: (_, token) => claimsOf(token.accountId),
  features: {
    devInteractions: { enabled: false }, // its pages load a font from the internet
    registration: { enabled: true },
    resourceIndicators: { getResourceServerInfo: (_, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }) },
  },
});

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html");
    response.end(`<!doctype html><link rel="icon" href="data:,"><form method="post"><input id="name" name="name"><button id="go">Go</button></form>`);
    return;
  }
  const accountId = new URLSearchParams(await text(request)).get("name");
  if (!accountId) {
    await provider.interactionFinished(request, response, { error: "access_denied", error_description: "the user cancelled" });
    return;
  }
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const protocol = provider.callback();
server.on("request", (request, response) => (request.url.startsWith("/interaction/") ? interact : protocol)(request, response));
console.log(issuer);
process.stdin.resume().on("end", () => process.exit());
