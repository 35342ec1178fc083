import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { COMMAND, type Folder } from "../support/sandbox.ts";

/** The SDK's client on the built server. Having listed the tools, it checks each answer against its output schema. */
export async function connect(folder: Folder, ...flags: string[]) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [COMMAND, "mcp", ...flags],
    cwd: folder.dir,
    env: folder.sandbox.env,
  });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const call = (name: string, args = {}) => client.callTool({ name, arguments: args });
  return {
    client,
    tools,
    pid: transport.pid,
    call,
    async answer(name: string, args = {}) {
      const result = await call(name, args);
      if (result.isError) throw new Error(result.content[0].text);
      return result.structuredContent;
    },
    async failure(name: string, args = {}) {
      const result = await call(name, args);
      if (!result.isError) throw new Error(`${name} succeeded: ${JSON.stringify(result)}`);
      return JSON.parse(result.content[0].text).error;
    },
  };
}
