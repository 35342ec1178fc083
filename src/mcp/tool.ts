import type { CallToolResult, Tool as Listing, ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod";
import { AGENTS } from "../agents/index.ts";
import { HandoffError } from "../base/errors.ts";
import { inertJson } from "../base/text.ts";
import type { Project } from "../project/project.ts";
import { boundAnswer, describeError } from "./output.ts";
import type { ServedRepository } from "./repository.ts";

export const READS: ToolAnnotations = { readOnlyHint: true, idempotentHint: true, openWorldHint: false };

interface Definition<Input extends z.ZodRawShape, Output extends z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  input: Input;
  /** Every answer has `notices` and `truncated` besides. A `text` is a view, which keeps to a budget of its own. */
  output: Output;
  run(
    project: Project,
    input: z.output<z.ZodObject<Input>>,
    served: ServedRepository,
  ): Promise<z.output<z.ZodObject<Output>> & { notices: string[]; truncated?: boolean }>;
}

interface Tool {
  listing: Listing;
  call(served: ServedRepository, args: unknown): Promise<CallToolResult>;
}

const IN_EVERY_ANSWER = {
  notices: z.array(z.string()).describe("What was chosen, skipped or may be out of date"),
  truncated: z.boolean().describe("True if a list or a text in this answer was cut"),
};

export function defineTool<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  definition: Definition<Input, Output>,
): Tool {
  const { name, title, description, annotations, run } = definition;
  // Strict, so that a client which passes `file` or `push` learns that it had no effect.
  const input = z.strictObject(definition.input);
  const output = z.object({ ...definition.output, ...IN_EVERY_ANSWER });
  return {
    listing: { name, title, description, annotations, inputSchema: jsonOf(input), outputSchema: jsonOf(output) },
    async call(served, args) {
      try {
        const parsed = input.safeParse(args);
        if (!parsed.success) throw badArguments(name, parsed.error, Object.keys(definition.input));
        const result = await served.visit(async (project) => {
          const { notices, ...rest } = await run(project, parsed.data, served);
          return { truncated: false, ...rest, notices: [...(project.notices ?? []), ...notices] };
        });
        // Parsing drops whatever the schema does not name.
        const answer = boundAnswer(output.parse(result));
        return { content: contentOf(answer), structuredContent: answer };
      } catch (error) {
        return { isError: true, content: [{ type: "text", text: inertJson({ error: describeError(error) }) }] };
      }
    },
  };
}

/** For a client that ignores structured content. A view stays Markdown, which a model reads better than a JSON string. */
function contentOf({ text, ...facts }: Record<string, unknown>): CallToolResult["content"] {
  const parts = typeof text === "string" ? [text, inertJson(facts)] : [inertJson(facts)];
  return parts.map((part) => ({ type: "text", text: part }));
}

function jsonOf(schema: z.ZodObject): Listing["inputSchema"] {
  // Hosts differ in the drafts that they know, and these schemas mean the same in all.
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return rest as Listing["inputSchema"];
}

function badArguments(tool: string, { issues }: z.ZodError, known: string[]): HandoffError {
  const faults = issues.map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  return new HandoffError("usage", `Bad arguments for ${tool}. ${faults.join("; ")}`, {
    hint: `It takes ${known.join(", ")}, as its input schema describes them.`,
  });
}

/** One line, because names become arguments of git. */
export const Name = z
  .string()
  .min(1)
  .max(500)
  .refine((text) => !/\p{Cc}/u.test(text), "must hold no control character");

export const Signature = z.object({
  state: z.enum(["none", "good", "unknown-key", "bad"]),
  signer: z.string().nullable(),
  reason: z.string().optional().describe("Why the key is unknown, or the signature bad"),
});

export const Selector = Name.optional().describe(
  "A branch, the start of a handoff's id, or a revision. Default: the current branch's newest handoff, else that of the only open task",
);

export const AgentName = z
  .enum(AGENTS.map(({ name }) => name))
  .optional()
  .describe("Only this agent");

export const Limit = z.int().min(1).max(100).default(20).describe("List at most this many");
