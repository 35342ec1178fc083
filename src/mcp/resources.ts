import {
  type ListResourcesResult,
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  type ResourceTemplateType,
} from "@modelcontextprotocol/server";
import { HandoffError } from "../base/errors.ts";
import { inert, oneLine, shortId } from "../base/text.ts";
import { disarmMarkers } from "../core/bundle/resume-marker.ts";
import { listHandoffs } from "../features/find/list.ts";
import { describeError } from "./output.ts";
import type { ServedRepository } from "./repository.ts";
import { chooseStored } from "./repository.ts";
import { HOST_VIEWS, renderForHost } from "./tools/read-handoff.ts";

const LISTED = 50;
const MARKDOWN = "text/markdown";

export const RESOURCE_TEMPLATES: ResourceTemplateType[] = [
  {
    uriTemplate: "handoff://{id}",
    name: "brief",
    description: "A handoff's brief, for continuing its work",
    mimeType: MARKDOWN,
  },
  { uriTemplate: "handoff://{id}/{view}", name: "view", description: `A handoff as one of: ${HOST_VIEWS.join(", ")}` },
];

/** The newest handoff of each of the latest tasks. */
export async function listResources(served: ServedRepository): Promise<ListResourcesResult> {
  const { handoffs } = await served
    .visit((project) => listHandoffs(project, { limit: LISTED, fetch: served.fetch }))
    .catch(throwForProtocol);
  return {
    resources: handoffs.map(({ id, title, state, branch, created_at }) => ({
      uri: `handoff://${id}`,
      name: `handoff-${shortId(id)}`,
      title: disarmMarkers(title),
      description: disarmMarkers(
        `${oneLine(state, 10)}, on ${oneLine(branch ?? "no branch", 100)}, made ${oneLine(created_at, 40)}`,
      ),
      mimeType: MARKDOWN,
    })),
  };
}

export function readResource(served: ServedRepository, uri: string): Promise<ReadResourceResult> {
  return served
    .visit(async (project) => {
      const [, id, name = "continue"] = /^handoff:\/\/([0-9a-f]{4,16})(?:\/([a-z]+))?$/.exec(uri) ?? [];
      const view = HOST_VIEWS.find((known) => known === name);
      if (!id || !view) {
        throw new HandoffError("no-handoff", `There is no resource ${oneLine(uri, 200)}.`, {
          hint: `Read handoff://ID or handoff://ID/VIEW, where VIEW is one of ${HOST_VIEWS.join(", ")}.`,
        });
      }
      const text = disarmMarkers(inert(await renderForHost(project, await chooseStored(served, project, id), view)));
      return { contents: [{ uri, mimeType: view === "bundle" ? "application/yaml" : MARKDOWN, text }] };
    })
    .catch(throwForProtocol);
}

/** Resources have no error results, so the code and the hint travel as the protocol error's data. */
function throwForProtocol(cause: unknown): never {
  const error = describeError(cause);
  const number = error.code === "no-handoff" ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError;
  throw new ProtocolError(number, `${error.message} ${error.hint}`, error);
}
