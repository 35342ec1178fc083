import type { Observation } from "../../base/diagnosis.ts";
import { asHandoffError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { Settings } from "../../config/settings.ts";
import {
  codeRemotesFor,
  pickRemote,
  type Remote,
  readRemotes,
  requireRemote,
  withoutCredentials,
} from "../../git/remotes.ts";
import type { Repository } from "../../git/repository.ts";
import { runUnattended } from "../../git/unattended.ts";
import { fetchRefspecs, NOTES_REF, STORE_REF } from "../../store/layout.ts";
import { areaOf, readTips } from "../../store/partial/copies.ts";
import { localValues, refspecOnto, refspecsOf } from "../hooks/install/git-settings.ts";
import { destinationOf, requireAllowed } from "../sync/gate/destination.ts";

const NO_SUCH_REF = 2;

export async function checkRemote(
  repository: Repository,
  settings: Settings,
  options: { remote?: string | undefined; fetch?: boolean | undefined },
): Promise<Observation[]> {
  const remotes = await readRemotes(repository);
  const wanted = options.remote ?? settings.remote;
  if (remotes.all.length === 0 && !pickRemote(remotes, wanted)) {
    const fix =
      "Add one with `git remote add origin URL`, or pass on files made by `git handoff export --output FILE`.";
    return [{ state: "note", text: "There is no remote, so handoffs stay in this clone.", fix }];
  }
  const remote = requireRemote(remotes, wanted);
  const hazards = await Promise.all(remotes.all.map(({ name }) => checkHazards(repository, name)));
  return [
    options.fetch === false
      ? { state: "note", text: `${remote.name} (${remote.url}) was not contacted.` }
      : await contact(repository, remote, settings.ref),
    await checkFetching(repository, remote, settings.ref),
    ...(await checkPublishing(repository, remote, settings)),
    ...hazards.flat(),
  ];
}

async function contact(repository: Repository, { name, url }: Remote, ref: string): Promise<Observation> {
  const { status, stderr } = await runUnattended(repository, ["ls-remote", "--exit-code", "--", name, ref]);
  if (status === 0) return { state: "ok", text: `${name} (${url}) answered, and has ${ref}.` };
  if (status === NO_SUCH_REF) return { state: "ok", text: `${name} (${url}) answered, and has no handoffs yet.` };
  const reason = status === null ? "no answer in time" : oneLine(withoutCredentials(stderr), 200);
  return {
    state: "fault",
    text: `${name} (${url}) could not be read without a prompt: ${reason}`,
    fix: `Check the network and your access with \`git ls-remote ${name}\`.`,
  };
}

async function checkFetching(repository: Repository, remote: Remote, ref: string): Promise<Observation> {
  const { name } = remote;
  if (readTips(areaOf(repository, remote), ref)) {
    const fix = "To keep them all here, for use offline, run `git handoff fetch`.";
    return { state: "note", text: `${name} has many handoffs, so each is fetched when it is needed.`, fix };
  }
  const refspecs = await refspecsOf(repository, name);
  return fetchRefspecs(name, ref).every((refspec) => refspecs.includes(refspec))
    ? { state: "ok", text: `A plain \`git fetch\` brings the handoffs of ${name}.` }
    : {
        state: "note",
        text: `A plain \`git fetch\` does not bring the handoffs of ${name}.`,
        fix: "Run `git handoff init`.",
      };
}

async function checkPublishing(repository: Repository, checked: Remote, settings: Settings): Promise<Observation[]> {
  const { publishOnPush, remote, policies, ref } = settings;
  try {
    await requireAllowed(policies, await destinationOf(repository, checked));
  } catch (error) {
    const { message, hint } = asHandoffError(error);
    return [{ state: "note", text: message, fix: hint }];
  }
  if (!publishOnPush) return [];
  if (remote !== null) {
    const pushedTo = (await codeRemotesFor(repository, remote, ref)).join(" or ");
    return [{ state: "ok", text: `Pushing a branch to ${pushedTo} is set to publish its handoffs to ${remote}.` }];
  }
  const text = "`publishOnPush` is on, but no setting names the remote, so nothing is published.";
  return [{ state: "fault", text, fix: "Run `git handoff init --publish`." }];
}

/** Settings of any remote that would delete or give away this clone's own handoffs. */
async function checkHazards(repository: Repository, name: string): Promise<Observation[]> {
  const [refspecs, mirror] = await Promise.all([
    refspecsOf(repository, name),
    localValues(repository, `remote.${name}.mirror`),
  ]);
  const hazards = [STORE_REF, NOTES_REF].flatMap((ref): Observation[] => {
    const refspec = refspecOnto(refspecs, ref);
    if (!refspec) return [];
    const text = `The refspec ${refspec} of ${name} fetches onto ${ref}, so a fetch can replace or prune this clone's own.`;
    return [{ state: "fault", text, fix: `Run \`git config --add remote.${name}.fetch ^${ref}\`.` }];
  });
  if (mirror.at(-1) === "true") {
    const text = `${name} is a mirror: every \`git push\` to it sends all handoffs, published or not.`;
    hazards.push({
      state: "note",
      text,
      fix: `If that is not meant, run \`git config --unset remote.${name}.mirror\`.`,
    });
  }
  return hazards;
}
