import type { Bundle } from "../../core/bundle/schema.ts";
import { type LoggedCommit, messageOf } from "../../git/blame.ts";
import { isAncestor } from "../../git/history.ts";
import type { Entry } from "../../store/entry.ts";
import { linkedCommits } from "../../store/links.ts";
import type { Store } from "../../store/store.ts";
import type { Link } from "./model.ts";

// A squash that took in further commits has neither a handoff's tree nor its patch, but its message may list what it
// took: `git merge --squash` by id, and GitHub by title.

interface Squash {
  author: string;
  message: string;
}

/** Those of the handoffs whose work the commit's message lists. */
export async function listedInMessage(
  store: Store,
  commit: LoggedCommit,
  entries: readonly Entry[],
  read: (entry: Entry) => Promise<Bundle | undefined>,
): Promise<Link[]> {
  const { repository } = store;
  const message = entries.length > 0 ? await messageOf(repository, commit.id) : "";
  if (!/^(?:commit|\*) /m.test(message)) return [];
  const links: Link[] = [];
  for (const entry of entries) {
    const bundle = await read(entry);
    const { base, head } = bundle?.workspace.git ?? {};
    if (!bundle || !base || !head) continue;
    const heads = [head, ...(await linkedCommits(store, entry.id))];
    if (!listsWorkOf({ author: commit.author, message }, bundle, heads)) continue;
    if ((await isAncestor(repository, base, commit.id)) && !(await isAncestor(repository, head, commit.id)))
      links.push({ entry, bundle, basis: "merged", isSquashed: true, isByMessage: true });
  }
  return links;
}

/** `heads` are the handoff's commit, and those that replaced it. */
function listsWorkOf({ author, message }: Squash, bundle: Bundle, heads: readonly string[]): boolean {
  const lines = message.split("\n").map((line) => line.trim());
  if (heads.some((head) => lines.includes(`commit ${head}`))) return true;
  // Many people write "Fix tests".
  const isTheirs =
    author === bundle.author || lines.some((line) => line.startsWith(`Co-authored-by: ${bundle.author} <`));
  const { commits } = bundle;
  return isTheirs && commits.length > 0 && commits.every(({ subject }) => lines.includes(`* ${subject}`));
}
