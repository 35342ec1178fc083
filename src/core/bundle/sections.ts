/** What a person or a host agent can add to a section. */
interface HostInput {
  /** The flag of `export`, in one word, and its help. */
  flag: string;
  help: string;
  /** Of the field in MCP's `export_handoff`. */
  description: string;
  /** The headings and keys that name it in a summary, as `targetOf` normalizes them: no plural s, and no padding. */
  labels: string;
}

/** Work that lies ahead, work that is past, or things to refer to. It decides place and room in a bundle and a view. */
export type Topic = "ahead" | "past" | "reference";

/** A list of statements that needs no code of its own in the budget or in the views. */
interface PlainList {
  heading: string;
  topic: Topic;
  /** Its place within the topic: in the budget and the brief, and in the review. */
  order: { brief: number; review: number };
}

type Row =
  | { holds: "statement" | "entries" }
  | {
      holds: "statements";
      host?: HostInput;
      plain?: PlainList;
      /** A later session inherits all of it, and not only what a host supplied. */
      lasting?: true;
    };

/**
 * The sections of a bundle, in the order in which they are written. A new list of statements is one row with `host`
 * and `plain`: the schema, the budget, the views, `--omit`, export's flags, MCP and the library's types follow from it.
 */
export const SECTIONS = {
  objective: { holds: "statement" },
  instructions: { holds: "statements" },
  constraints: {
    holds: "statements",
    host: {
      flag: "constraint",
      help: "something that the work must or must not do",
      description: "What the work must or must not do",
      labels:
        "constraint, requirement, rule, restriction, guardrail, preference, acceptance criteria, non goal, out scope",
    },
    lasting: true,
  },
  decisions: {
    holds: "statements",
    host: {
      flag: "decision",
      help: "a choice that was made, and why",
      description: "Choices that were made, each with its reason",
      labels: "decision, decided, choice, trade off, tradeoff, rationale, approach",
    },
    lasting: true,
  },
  findings: {
    holds: "statements",
    host: {
      flag: "finding",
      help: "something that was learnt",
      description: "What was learnt",
      labels:
        "finding, discovery, discoverie, observation, learning, learned, lesson learned, insight, note, context, " +
        "background, gotcha, root cause, found",
    },
    plain: { heading: "Findings", topic: "past", order: { brief: 1, review: 2 } },
  },
  completed: {
    holds: "statements",
    host: {
      flag: "completed",
      help: "work that is done",
      description: "Work that is done",
      labels:
        "completed, complete, completed task, task completed, completed step, done, did, finished, accomplished, " +
        "accomplishment, progress, change, changed, implemented",
    },
    plain: { heading: "Completed", topic: "past", order: { brief: 2, review: 1 } },
  },
  open_questions: {
    holds: "statements",
    host: {
      flag: "question",
      help: "a question that is still open",
      description: "Questions that are still open",
      labels: "question, unknown, unresolved, unresolved question, uncertaintie, clarification",
    },
    plain: { heading: "Open questions", topic: "ahead", order: { brief: 3, review: 2 } },
  },
  blockers: {
    holds: "statements",
    host: {
      flag: "blocker",
      help: "something that stands in the way",
      description: "What stands in the way",
      labels:
        "blocker, blocked, blocked on, blocking, problem, issue, bug, risk, obstacle, failure, failing test, limitation",
    },
    plain: { heading: "Blockers", topic: "ahead", order: { brief: 1, review: 1 } },
  },
  next_actions: {
    holds: "statements",
    host: {
      flag: "next",
      help: "what to do next",
      description: "What to do next",
      labels:
        "next, next action, next step, next task, next up, up next, action, remaining, remaining task, remaining step, " +
        "remain, todo, to do, left, left to do, pending, pending task, outstanding, follow up, followup, in progress, " +
        "not done, unfinished, incomplete, future",
    },
    plain: { heading: "Next actions", topic: "ahead", order: { brief: 2, review: 3 } },
  },
  plan: { holds: "entries" },
  last_message: { holds: "statement" },
  conversation: { holds: "statements" },
  files: { holds: "entries" },
  commits: { holds: "entries" },
  commands: { holds: "entries" },
  tests: { holds: "entries" },
  warnings: { holds: "entries" },
  artifacts: {
    holds: "statements",
    host: {
      flag: "artifact",
      help: "a pull request, ticket or file to refer to",
      description: "Pull requests, tickets or files to refer to; they are named, never read",
      labels:
        "artifact, artefact, reference, link, resource, file, file changed, changed file, file modified, modified file, " +
        "pull request",
    },
    plain: { heading: "References", topic: "reference", order: { brief: 1, review: 1 } },
    lasting: true,
  },
} as const satisfies Record<string, Row>;

type Table = typeof SECTIONS;
type Name = keyof Table;
type NameWith<Shape> = { [Key in Name]: Table[Key] extends Shape ? Key : never }[Name];

export type Holding<Kind extends Row["holds"]> = NameWith<{ holds: Kind }>;
export type StatementSection = Holding<"statements">;
export type HostSection = NameWith<{ host: HostInput }>;
export type PlainSection = NameWith<{ plain: PlainList }>;
export type Section = (typeof OMITTABLE_SECTIONS)[number];

/** What a person or a host agent adds to a handoff. */
export type HostStatements = { objective?: string } & Partial<Record<HostSection, string[]>>;

export const SECTION_NAMES = Object.keys(SECTIONS) as Name[];
export const STATEMENT_SECTIONS = sectionsHolding("statements");
export const HOST_SECTIONS = SECTION_NAMES.filter((name): name is HostSection => "host" in SECTIONS[name]);

/** Lists that are written only if they have entries. `omit` has no names for them: COVERS says what takes them along. */
export const OPTIONAL_LISTS = ["turns", "steps", "reads", "reports", "outward"] as const;
export type OptionalList = (typeof OPTIONAL_LISTS)[number];

/** The lists that go on from session to session, together with the count of what they have lost. */
export const REMEMBERED_LISTS = ["instructions", ...HOST_SECTIONS, "plan", "files", "outward", "reports"] as const;

/** What `--resolve` can retire. */
export const RESOLVABLE_SECTIONS = ["next_actions", "blockers", "open_questions", "constraints"] as const;

/** What `--omit` and the `omit` setting can name. */
export const OMITTABLE_SECTIONS = [
  "objective",
  ...STATEMENT_SECTIONS,
  ...(["plan", "last_message", "files", "commits", "commands", "tests", "dirty"] as const),
] as const;

/** What a section holds that also stands outside it. */
export type Content =
  | "opening request"
  | "later words of the user"
  | "words of the agent"
  | "closing message"
  | "calls"
  | "test calls"
  | "paths";

/**
 * What `omit` takes along with a section: other sections as a whole, and its content wherever else that stands. A new
 * section or field that holds such content is added here or in seal/withhold.ts, so that an old `omit` covers it too.
 */
const COVERS: Partial<Record<Section, { sections?: (Section | OptionalList)[]; content: Content }>> = {
  objective: { content: "opening request" },
  instructions: { content: "later words of the user" },
  conversation: { sections: ["last_message", "reports"], content: "words of the agent" },
  last_message: { content: "closing message" },
  commands: { sections: ["tests", "steps", "reads", "outward"], content: "calls" },
  tests: { content: "test calls" },
  files: { sections: ["dirty", "steps", "reads"], content: "paths" },
};

/** Whether leaving out the sections in `omit` leaves out this section or content. */
export function covers(omit: readonly string[], part: string): boolean {
  return omit.some((name) => {
    const row = COVERS[name as Section];
    return name === part || row?.content === part || row?.sections?.some((section) => section === part);
  });
}

export function sectionsHolding<Kind extends Row["holds"]>(kind: Kind): Holding<Kind>[] {
  return SECTION_NAMES.filter((name): name is Holding<Kind> => SECTIONS[name].holds === kind);
}

export function plainSections(topic: Topic, order: keyof PlainList["order"]): PlainSection[] {
  return SECTION_NAMES.filter((name): name is PlainSection => "plain" in SECTIONS[name])
    .filter((name) => SECTIONS[name].plain.topic === topic)
    .sort((a, b) => SECTIONS[a].plain.order[order] - SECTIONS[b].plain.order[order]);
}

/** An object with one field for each of the names, in their order. */
export function fieldsFor<Key extends string, Value>(
  names: readonly Key[],
  fill: (name: Key) => Value,
): Record<Key, Value> {
  return Object.fromEntries(names.map((name) => [name, fill(name)])) as Record<Key, Value>;
}
