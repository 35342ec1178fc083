import type { Location, Login } from "../../git/url/location.ts";
import type { Project } from "../project.ts";

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
/** Forges look only at the password, but want some name with it. */
const ANY_USER = "x-access-token";

/** What to answer a host that asks who is reading. Of the tokens, one that was given for this very read comes first. */
export async function loginFor({ context }: Project, { web, login }: Location, given?: string): Promise<Login | null> {
  if (!web || login?.password) return login;
  const isPrivate = web.protocol === "https:" || LOOPBACK.test(web.hostname);
  const token = isPrivate && (given || context.env.GIT_HANDOFF_TOKEN)?.trim();
  return token ? { user: login?.user || ANY_USER, password: token } : login;
}
