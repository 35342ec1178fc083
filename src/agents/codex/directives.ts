import { asString, parseJson } from "../../base/json.ts";

// The desktop app has the model end its replies with lines such as `::git-push{cwd="…"}`, which it turns into buttons.

const DIRECTIVE = /^::([a-z][a-z-]*)\{(.*)\}\s*$/;
const ATTRIBUTE = /(?:^|\s)(\w+)=("(?:[^"\\]|\\.)*"|\S+)/g;
const FENCE = /^\s*(?:```|~~~)/;

/** A reply as the user saw it, and the pull requests that its directives name. A directive in a code block is quoted. */
export function readDirectives(reply: string): { text: string; pullRequests: string[] } {
  if (!/^::/m.test(reply)) return { text: reply, pullRequests: [] };
  const pullRequests: string[] = [];
  let isCode = false;
  const lines = reply.split("\n").flatMap((line) => {
    if (FENCE.test(line)) isCode = !isCode;
    const [, name, attributes = ""] = (!isCode && DIRECTIVE.exec(line)) || [];
    if (!name) return line;
    const fields = fieldsOf(attributes);
    if (name === "git-create-pr" && fields.url) pullRequests.push(fields.url);
    return name === "code-comment" ? findingOf(fields) : [];
  });
  return { text: lines.join("\n").trim(), pullRequests };
}

type Fields = Partial<Record<string, string>>;

function fieldsOf(attributes: string): Fields {
  const unquoted = (value: string): string => asString(parseJson(value)) ?? value.replace(/^"|"$/g, "");
  return Object.fromEntries([...attributes.matchAll(ATTRIBUTE)].map(([, key, value = ""]) => [key, unquoted(value)]));
}

/** A review's findings are often nowhere else in the reply. */
function findingOf({ title, body, file, start }: Fields): string {
  const place = file && `(${[file, start].filter(Boolean).join(":")})`;
  return `- ${[[title, place].filter(Boolean).join(" "), body].filter(Boolean).join(": ")}`;
}
