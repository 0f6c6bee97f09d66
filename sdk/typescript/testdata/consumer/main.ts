// A user's program. package.test.ts compiles and runs it outside the repository.
import * as sdk from "skill-registry";
import { branded, createClient, parse, serialize, validate, type SkillDescriptor } from "skill-registry";

export const exported = Object.keys(sdk);

export async function run(url: string, token: string, id: string) {
  const descriptor: SkillDescriptor = {
    protocol: { version: branded("ProtocolVersion", "1.0.0") },
    id: branded("NonEmpty", id),
    name: branded("NonEmpty", "Packed"),
    version: branded("SemVer", "1.2.0"),
    capability_type: "api",
    description: branded("NonEmpty", "Published from an installed package."),
    provider: { name: branded("NonEmpty", "Acme") },
    endpoint: { url: branded("NonEmpty", "https://api.acme.example/packed"), method: "POST" },
    inputs: [],
    output: { content_type: "application/json" },
    auth: { type: "none" },
    access: "public",
  };
  const registry = createClient(url, { token });
  const { error } = await registry.POST("/skills", { body: descriptor });
  if (error) throw new Error(error.error.message);
  const { data } = await registry.GET("/skills/{id}", { params: { path: { id } } });

  return {
    unchanged: serialize(parse(data)) === serialize(descriptor),
    offending: validate({ ...data, access: "secret" }).map((field) => field.path),
  };
}

export function misuse(registry: sdk.RegistryClient) {
  // @ts-expect-error There is no such route.
  void registry.GET("/skill");
  // @ts-expect-error There is no such capability type.
  void registry.GET("/skills", { params: { query: { type: ["gadget"] } } });
}
