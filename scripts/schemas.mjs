// Writes the JSON Schemas of the bundle and the config from their zod definitions, into schemas/ or the given folder.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { importSources } from "./import-sources.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = process.argv[2] ?? join(root, "schemas");

const { toJSONSchema, Bundle, Config } = await importSources(
  root,
  `
    export { toJSONSchema } from "zod/mini";
    export { Bundle } from "./src/core/bundle/schema.ts";
    export { Config } from "./src/config/schema.ts";`,
);

mkdirSync(folder, { recursive: true });
for (const [name, definition] of Object.entries({ bundle: Bundle, config: Config })) {
  // A file is the schema's input: what has a default may be left out, and a bundle may have further fields.
  const { $schema, ...schema } = toJSONSchema(definition, { io: "input", target: "draft-7" });
  const document = { $schema, title: `git handoff ${name}`, ...schema };
  writeFileSync(join(folder, `${name}.schema.json`), `${JSON.stringify(document, null, 2)}\n`);
}
